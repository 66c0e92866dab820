#include "core/report/tables/comparison_tables.h"
#include "core/report/messages/comparison_text.h"
#include "core/util/format.h"

#include <cmath>

namespace toposcope {

namespace {

Table::Row createChangeRow(const QString& label, double before, double after, const CellFormat& format,
                           const QString& changeText, int improvement)
{
    return {{label, TableCell(before, format), TableCell(after, format),
             TableCell(after - before).withText(changeText)},
            {},
            improvement};
}

Table::Row createTimeRow(const QString& label, double before, double after, bool isSignificant)
{
    const double relativeChange = before > 0 ? after / before - 1 : noValue;
    const QString relativeText =
        std::abs(relativeChange) < 10 ? " (" + formatSignedPercent(relativeChange, 1) + ')' : QString();
    const QString difference =
        formatSignedFixed(after - before, selectDecimalCount(std::max(before, after))) + " s";
    return createChangeRow(label, before, after, {CellFormat::Type::Seconds}, difference + relativeText,
                           !isSignificant   ? 0
                           : after < before ? 1
                                            : -1);
}

/// `minChange` is the smallest significant change, with the sign of an improvement.
Table::Row createFractionRow(const QString& label, double before, double after, double minChange)
{
    const double change = after - before;
    return createChangeRow(label, before, after, {CellFormat::Type::Fraction, 1},
                           std::isnan(change) ? formatFixed(change)
                                              : formatSignedFixed(100 * change, 1) + " points",
                           (change / minChange >= 1) - (change / minChange <= -1));
}

Table::Row createOutlierRow(double before, double after)
{
    return createChangeRow("Outliers", before, after, {CellFormat::Type::Count},
                           formatSignedFixed(after - before, 0), (after < before) - (after > before));
}

QString formatRepeatRange(const RepeatSpread& repeats)
{
    return repeats.count < 2 ? formatFixed(noValue)
                             : formatFixed(repeats.minSeconds, selectDecimalCount(repeats.minSeconds)) +
                                   " to " + formatSeconds(repeats.maxSeconds);
}

} // namespace

Table createChangesTable(const Comparison& comparison)
{
    const RunChange& change = comparison.change;
    const Analysis& before = comparison.before;
    const Analysis& after = comparison.after;
    const bool hasUsefulTime = after.primaryMetric->metric.key == metric::usefulTime;
    const CellFormat number{CellFormat::Type::Number};
    Table table{
        {{"label"}, {"before", "Before", number}, {"after", "After", number}, {"change", "Change", number}}};
    table.rows.push_back(createTimeRow(capitalize(getDurationSourceName(after.durationSource)),
                                       change.before.durationSeconds, change.after.durationSeconds,
                                       change.getSignificance() == RunChange::Significance::Significant));
    if (before.breakdown && after.breakdown) {
        const ComponentNames names = createComponentNames(comparison);
        for (const TimeComponent component : timeComponents) {
            const double beforeSeconds = getComponentSeconds(*before.breakdown, component);
            const double afterSeconds = getComponentSeconds(*after.breakdown, component);
            if (beforeSeconds > 0 || afterSeconds > 0)
                table.rows.push_back(createTimeRow(QString(2, QChar::Nbsp) + names.getLabel(component),
                                                   beforeSeconds, afterSeconds,
                                                   change.hasComponentChanged(component)));
        }
    }
    if (change.before.repeats.count > 1 || change.after.repeats.count > 1)
        table.rows.push_back({{"Repeats", formatRepeatRange(change.before.repeats),
                               formatRepeatRange(change.after.repeats), ""}});
    if (const std::optional<MeanChange> mpiTime = comparison.computeMeanChange(metric::mpiTime))
        table.rows.push_back(createTimeRow("Mean MPI time", mpiTime->beforeSeconds, mpiTime->afterSeconds,
                                           mpiTime->isSignificant));
    const double minChange = change.getMinSignificantFraction();
    if (hasUsefulTime && before.breakdown && after.breakdown)
        table.rows.push_back(createFractionRow("Parallel efficiency",
                                               before.breakdown->getParallelEfficiency(),
                                               after.breakdown->getParallelEfficiency(), minChange));
    table.rows.push_back(
        createFractionRow("Load balance", before.balance.loadBalance, after.balance.loadBalance, minChange));
    if (hasUsefulTime)
        table.rows.push_back(createFractionRow("Waiting", before.efficiency.waitingFraction,
                                               after.efficiency.waitingFraction, -minChange));
    table.rows.push_back(createOutlierRow(before.getOutlierCount(), after.getOutlierCount()));
    return table;
}

} // namespace toposcope
