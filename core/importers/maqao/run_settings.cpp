#include "core/importers/maqao/run_settings.h"

#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <QRegularExpression>

#include <algorithm>

namespace toposcope {
namespace {

int findIntegerSetting(const std::vector<Setting>& settings, std::initializer_list<QStringView> keys)
{
    for (const QStringView key : keys) {
        for (const Setting& setting : settings) {
            // OMP_NUM_THREADS may list nested levels, as in "4,2".
            const int number = setting.key == key ? setting.value.section(',', 0, 0).toInt() : 0;
            if (number > 0)
                return number;
        }
    }
    return 0;
}

constexpr qsizetype maxKeyLength = 100;

/// Returns the offset of the key that ends `text`, which spans from one colon to the next. Returns -1 if
/// there is no key, or if the boundary between value and key is ambiguous.
qsizetype findKeyStart(const QString& text, bool mayBeVariable, bool followsKey)
{
    static const QRegularExpression knownKeyPattern(
        "(?:Number (?:processes per node|threads per "
        "process|processes|nodes)|NB (?:processes|threads|nodes|tasks "
        "per node)|Run Command|MPI Command|Dataset|Run Directory)$");
    static const QRegularExpression knownVariablePattern(
        "(?<!_)(?:GOMP|OMP|KMP|I_MPI|OMPI|MPICH|MV2|MKL|OPENBLAS|"
        "UCX|SLURM|CUDA|LD(?=_PRELOAD|_LIBRARY))_\\w+$");
    static const QRegularExpression upperCaseNamePattern("[A-Z][A-Z0-9_]+$");

    const qsizetype searchOffset = std::max<qsizetype>(0, text.size() - maxKeyLength);
    qsizetype start = text.indexOf(knownKeyPattern, searchOffset);
    if (start >= 0 || !mayBeVariable)
        return start;
    start = text.indexOf(knownVariablePattern, searchOffset);
    if (start >= 0)
        return start;
    start = text.indexOf(upperCaseNamePattern, searchOffset);
    const bool consumesValue = followsKey && start >= 0 && text.left(start).trimmed().isEmpty();
    return consumesValue ? -1 : start;
}

} // namespace

LaunchConfiguration parseLaunchSettings(const std::vector<Setting>& settings)
{
    static const QRegularExpression launcherPattern(
        R"((?:^|[\s/])(mpirun|mpiexec|srun|aprun|jsrun|ibrun|prterun|orterun|oshrun|ccc_mprun)\b)");
    static const QRegularExpression processCountPattern(R"(\s--?(?:np?|ntasks)[\s=]*(\d+)\b)");
    LaunchConfiguration launch{
        findIntegerSetting(settings, {u"Number nodes", u"NB nodes"}),
        findIntegerSetting(settings, {u"Number processes", u"NB processes"}),
        findIntegerSetting(settings, {u"OMP_NUM_THREADS", u"Number threads per process", u"NB threads"}),
        {}};
    launch.configuredProcessCount = launch.processCount;
    const auto mpiCommand = std::ranges::find(settings, QString("MPI Command"), &Setting::key);
    if (mpiCommand == settings.end())
        return launch;
    launch.launcher = launcherPattern.match(mpiCommand->value).captured(1);
    // The declared process count applies only if the MPI command contains its placeholder.
    if (!mpiCommand->value.contains("<number_processes") && !mpiCommand->value.contains("<nb_processes"))
        launch.processCount = processCountPattern.match(mpiCommand->value).captured(1).toInt();
    return launch;
}

void RunPreamble::addHeading(const QString& text)
{
    static const QRegularExpression pageTitlePattern(R"(^OV - (.+) - Topology$)");
    static const QRegularExpression runHeadingPattern(R"(^[^\w]{0,6}Scalability -\s*(.*)$)");
    if (const auto titleMatch = pageTitlePattern.match(text); titleMatch.hasMatch())
        m_title = titleMatch.captured(1).simplified();
    if (const auto headingMatch = runHeadingPattern.match(text); headingMatch.hasMatch()) {
        m_skippedRunCount += m_hasRunHeading ? 1 : 0;
        m_hasRunHeading = true;
        m_runName = headingMatch.captured(1);
        m_settings.clear();
    }
}

void RunPreamble::addSetting(Setting setting)
{
    if (std::ssize(m_settings) >= limits::maxSettingCount)
        throw ReadError("a run has more settings than the limit of " +
                        formatInteger(limits::maxSettingCount));
    m_settings.push_back(std::move(setting));
}

void RunPreamble::transferToRun(Run& run)
{
    run.name = std::exchange(m_runName, {});
    run.settings = std::exchange(m_settings, {});

    run.launch = parseLaunchSettings(run.settings);
    m_hasRunHeading = false;
}

std::vector<Setting> splitSettings(const QString& line)
{
    static const QRegularExpression colonPattern(":(?= |$)");
    // Environment variables come last. Before them, "NAME: " is part of a command.
    const qsizetype variablesOffset = line.indexOf("Run Directory:");
    std::vector<Setting> settings;
    qsizetype searchOffset = 0;
    for (const QRegularExpressionMatch& match : colonPattern.globalMatch(line)) {
        const QString text = line.mid(searchOffset, match.capturedStart() - searchOffset);
        const qsizetype start =
            findKeyStart(text, match.capturedStart() > variablesOffset, !settings.empty());
        if (settings.empty() && start != 0)
            return {};
        if (!settings.empty())
            settings.back().value += start < 0 ? text + ':' : text.left(start);
        if (start >= 0)
            settings.push_back({text.mid(start), {}});
        searchOffset = match.capturedEnd();
    }
    if (!settings.empty())
        settings.back().value += line.mid(searchOffset);
    for (Setting& setting : settings)
        setting.value = setting.value.trimmed();
    return settings;
}

} // namespace toposcope
