#include "core/model/waiting_patterns.h"

#include "core/util/format.h"

#include <cmath>

namespace toposcope {
namespace {

Column& getOrCreateColumn(Run& run, QStringView key, std::vector<double> values)
{
    const auto it =
        std::ranges::find_if(run.columns, [&](const Column& column) { return column.metric.key == key; });
    return it != run.columns.end() ? *it
                                   : run.columns.emplace_back(Column{getKnownMetric(key), std::move(values)});
}

void moveToWaiting(Run& run, const std::vector<double>& seconds)
{
    getOrCreateColumn(run, metric::usefulTime, run.getActiveTime().values);
    Column& waiting = getOrCreateColumn(run, metric::waitingTime, std::vector<double>(run.getThreadCount()));
    Column& useful = getOrCreateColumn(run, metric::usefulTime, {});
    for (const Index thread : run.getThreads()) {
        const double movedSeconds =
            std::isnan(seconds[thread]) ? 0 : std::min(seconds[thread], useful[thread]);
        useful.values[thread] -= movedSeconds;
        waiting.values[thread] += movedSeconds;
    }
}

void declareWaiting(Run& run, const QStringList& patterns)
{
    const auto isDeclaredWaiting = [&](const Frame& frame) {
        return !frame.isLoop() && !isWaiting(frame.activity) &&
               std::ranges::any_of(patterns, [&](const QString& pattern) {
                   return matchesFunctionPattern(pattern, frame.name);
               });
    };
    if (!run.profile || patterns.isEmpty() || std::ranges::none_of(run.profile->frames, isDeclaredWaiting))
        return;
    moveToWaiting(run, run.profile->sumFunctionTimes(isDeclaredWaiting));
    const auto copyWithWaitingFrames = [&]<typename Owner>(const Owner& owner) {
        Owner copy = owner;
        for (Frame& frame : copy.frames) {
            if (isDeclaredWaiting(frame.isLoop() ? owner.frames[frame.enclosingFunction] : frame))
                frame.activity = Activity::Spin;
        }
        return std::make_shared<const Owner>(std::move(copy));
    };
    run.profile = copyWithWaitingFrames(*run.profile);
    if (run.callTree)
        run.callTree = copyWithWaitingFrames(*run.callTree);
}

} // namespace

bool matchesFunctionPattern(const QString& pattern, const QString& function)
{
    if (!pattern.contains('*'))
        return function == pattern || function.section('(', 0, 0) == pattern;
    const QRegularExpression expression(
        QRegularExpression::anchoredPattern(QRegularExpression::escape(pattern).replace("\\*", ".*")));
    return function.contains(expression) || function.section('(', 0, 0).contains(expression);
}

Report applyWaitingPatterns(Report report, const QStringList& patterns)
{
    for (const QString& pattern : patterns) {
        const auto matchesPattern = [&](const Frame& frame) {
            return !frame.isLoop() && matchesFunctionPattern(pattern, frame.name);
        };
        if (std::ranges::none_of(report.runs, [&](const Run& run) {
                return run.profile && std::ranges::any_of(run.profile->frames, matchesPattern);
            })) {
            for (Run& run : report.runs)
                run.diagnostics.add({Diagnostic::Severity::Note,
                                     "No function matches \"" + escapeUnprintable(pattern) +
                                         "\", so none is counted as waiting for it.",
                                     Diagnostic::Scope::Report});
        }
    }
    for (Run& run : report.runs)
        declareWaiting(run, patterns);
    return report;
}

} // namespace toposcope
