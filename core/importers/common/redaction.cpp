#include "core/importers/common/redaction.h"
#include "core/util/format.h"

#include <QHash>
#include <QProcess>
#include <QRegularExpression>
#include <map>

namespace toposcope {

namespace {

const QString hiddenValue = "(hidden)";

QRegularExpression compileAnchored(const QString& pattern)
{
    return QRegularExpression(QRegularExpression::anchoredPattern(pattern));
}

QString getLastPathComponent(const QString& path)
{
    return path.section('/', -1, -1, QString::SectionSkipEmpty);
}

/// Returns true for a size such as "4" or "24,16,16", or for a placeholder such as "<number_nodes>".
bool isSizeValue(const QString& value)
{
    static const auto pattern =
        compileAnchored(R"(-?\d{1,9}(?:[.,x:]\d{1,9})*+(?:e[-+]?\d{1,3})?[kKMG]?|<\w+>)");
    return value.contains(pattern);
}

/// Returns true for a value such as "close", "slot:PE=2" or "{0:4},{4:4}".
bool isPlacementValue(const QString& value)
{
    static const auto pattern = compileAnchored(R"((?:[\w:=.*+!{}\[\]()<>-]|, ?)*+)");
    return value.contains(pattern);
}

bool isDataFileName(const QString& name)
{
    static const auto pattern = compileAnchored(
        R"([\w.+-]+\.(?:in|inp|input|out|dat|raw|bin|txt|csv|cfg|conf|ini|json|xml|ya?ml|toml|nml|par|h5|nc|msh|tpr|lmp|py|jl|sh|exe|so))");
    return name.contains(pattern);
}

/// Any directory may be a home directory, so its name is kept only if it consists of generic words.
QString redactPath(const QString& path)
{
    static const auto genericName = compileAnchored(
        R"((?:(?:run|job|case|build|bin|src|dataset|data|input|output|result|test|benchmark|bench|oneview)s?|<\w+>|[._-])"
        R"((?:[_-]?(?:runs?|\d++))*+)++)");
    const QString name = getLastPathComponent(path);
    return isDataFileName(name) || name.contains(genericName) ? name : hiddenValue;
}

QString redactExecutable(const QString& path)
{
    static const auto pattern = compileAnchored(R"((?:\./)?[\w.+-]+|<\w+>)");
    const QString name = path.contains(pattern) ? path : getLastPathComponent(path);
    return name.contains(pattern) && !path.contains('=') ? name : hiddenValue;
}

QString redactProgramArgument(const QString& argument)
{
    // A longer single-dash word may be an option with its value attached.
    static const auto optionName = compileAnchored(R"(--[a-zA-Z][\w-]*|-[a-zA-Z]{1,2}|\$[@*]|[<>])");
    if (argument.contains(optionName) || isSizeValue(argument))
        return argument;
    if (const QString name = argument.section('=', 0, 0); name.contains(optionName)) {
        const QString value = argument.section('=', 1);
        return name + '=' + (isSizeValue(value) ? value : redactPath(value));
    }
    return redactPath(argument);
}

QString redactRunCommand(const QString& command)
{
    QStringList words = QProcess::splitCommand(command);
    const QStringList originalWords = words;
    for (qsizetype i = 0; i < words.size(); ++i)
        words[i] = i == 0 ? redactExecutable(words[i]) : redactProgramArgument(words[i]);
    return words == originalWords ? command : words.join(' ');
}

/// Returns the number of words from `words[index]` on that form a launcher option for size or placement, or
/// 0.
qsizetype matchLauncherOption(const QStringList& words, qsizetype index)
{
    static const QString sizeOptions =
        "--?(?:n|np|N|c|d|ppn|perhost|npernode|npersocket|nodes|ntasks(?:-per-(?:node|socket|core))?|cpus-"
        "per-(?:task|proc|rank)|"
        "threads-per-core|gpus(?:-per-(?:node|task))?|depth|nrs|(?:tasks|cpu|gpu)_per_rs|rs_per_host)";
    static const QString placementOptions =
        "--?(?:bind-to|map-by|rank-by|cpu[-_]bind|mem[-_]bind|gpu-bind|cpu-set|cpu-list|distribution|hint)";
    static const auto sizeOption = compileAnchored(sizeOptions);
    static const auto placementOption = compileAnchored(placementOptions);
    static const auto singleWordOption = compileAnchored(
        R"(-[nNc]\d+|--?(?:report-bindings|display-map|oversubscribe|overcommit|use-hwthread-cpus|exclusive|exact|bind-to-(?:core|socket|none)))");
    if (words[index].contains(singleWordOption))
        return 1;
    const bool hasAttachedValue = words[index].contains('=');
    const QString name = words[index].section('=', 0, 0);
    const QString value = hasAttachedValue ? words[index].section('=', 1) : words.value(index + 1);
    const bool isKnown = (name.contains(sizeOption) && isSizeValue(value)) ||
                         (name.contains(placementOption) && !value.isEmpty() && isPlacementValue(value));
    return !isKnown ? 0 : hasAttachedValue ? 1 : 2;
}

QString redactLaunchCommand(const QString& command)
{
    static const auto launcherName = compileAnchored(
        R"((?:mpirun|mpiexec|orterun|prterun|oshrun|srun|aprun|jsrun|lrun|ibrun|poe|flux|ccc_mprun)(?:[._]\w+)?)");
    const QStringList words = QProcess::splitCommand(command);
    // What precedes the launcher may be a quoted secret that is split into several words.
    const auto launcher = std::ranges::find_if(words, [](const QString& word) {
        return !word.contains('=') && getLastPathComponent(word).contains(launcherName);
    });
    qsizetype index = launcher == words.end() ? 0 : launcher - words.begin();
    QStringList keptWords;
    if (launcher != words.end())
        keptWords << getLastPathComponent(words[index++]);
    while (index < words.size()) {
        const qsizetype wordCount = matchLauncherOption(words, index);
        keptWords << words.mid(index, wordCount);
        index += std::max<qsizetype>(1, wordCount);
    }
    if (keptWords.size() < words.size())
        keptWords << hiddenValue;
    return keptWords.join(' ');
}

QString redactSettingValue(const Setting& setting)
{
    static const auto sizeKey = compileAnchored(
        R"((?:Number|NB) [a-z ]+|(?:\w+_)?(?:NUM|PER|THREADS|NTASKS|NNODES|NPROCS|RANKS|CORES|STACKSIZE)(?:_\w+)?)");
    static const auto placementKey = compileAnchored(
        R"(OMP_(?:PLACES|PROC_BIND|SCHEDULE|DYNAMIC|NESTED|WAIT_POLICY|MAX_ACTIVE_LEVELS|THREAD_LIMIT|DISPLAY_AFFINITY|DISPLAY_ENV)|)"
        R"(GOMP_(?:CPU_AFFINITY|SPINCOUNT)|KMP_(?:AFFINITY|HW_SUBSET|BLOCKTIME|LIBRARY)|MKL_DYNAMIC|I_MPI_PIN\w*|MV2_CPU_\w+|)"
        R"(SLURM_(?:CPU_BIND|DISTRIBUTION|HINT)|(?:CUDA|ROCR|HIP)_VISIBLE_DEVICES)");
    const auto& [key, value, isPublic] = setting;
    if (isPublic || value.isEmpty())
        return stripDirectories(value);
    if (key == u"MPI Command")
        return redactLaunchCommand(value);
    if (key == u"Run Command")
        return redactRunCommand(value);
    if (key == u"Run Directory" || key == u"Dataset")
        return redactPath(value);
    if (key.endsWith("_EXE"))
        return redactExecutable(value);
    const bool isKnown = (key.contains(sizeKey) && isSizeValue(value)) ||
                         (key.contains(placementKey) && isPlacementValue(value));
    return isKnown ? value : hiddenValue;
}

/// Numbers values that only redaction made equal, so that variants are not mistaken for repeats.
void redactSettings(std::vector<Run>& runs)
{
    std::map<std::pair<QString, QString>, QHash<QString, qsizetype>> variantNumbers;
    for (Run& run : runs) {
        for (Setting& setting : run.settings) {
            const QString redactedValue = redactSettingValue(setting);
            QHash<QString, qsizetype>& numberByValue = variantNumbers[{setting.key, redactedValue}];
            const qsizetype number = numberByValue.value(setting.value, numberByValue.size() + 1);
            numberByValue.insert(setting.value, number);
            setting.value = number == 1 ? redactedValue : redactedValue + " #" + QString::number(number);
            setting.key = stripDirectories(setting.key);
        }
    }
}

} // namespace

void redactReport(Report& report)
{
    report.title = stripDirectories(report.title);
    redactSettings(report.runs);
    for (Run& run : report.runs) {
        run.name = stripDirectories(run.name);
        run.interpretation = stripDirectories(run.interpretation);
        for (Diagnostic diagnostic : std::exchange(run.diagnostics, {})) {
            diagnostic.message = stripDirectories(diagnostic.message);
            run.diagnostics.add(std::move(diagnostic));
        }
    }
}

} // namespace toposcope
