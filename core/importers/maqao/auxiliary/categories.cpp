#include "core/importers/maqao/auxiliary/categories.h"

#include "core/importers/common/run_builder.h"
#include "core/importers/maqao/auxiliary/thread_keys.h"
#include "core/importers/maqao/tree_table.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/csv/row.h"
#include "core/io/html/page_reader.h"
#include "core/io/read_error.h"
#include "core/model/display_names.h"
#include "core/util/format.h"

#include <QMap>

#include <cmath>

namespace toposcope {
namespace {

/// Percentages have two decimals, so the fractions may not sum to exactly 1.
constexpr double fractionTolerance = 0.01;

bool isAmountColumn(const HeaderName& header)
{
    static const QStringList nonCategoryNames = {"", "metric", "node", "process", "thread", "time"};
    return header.unit.isEmpty() && !header.label.startsWith('#') &&
           !nonCategoryNames.contains(header.normalizedName);
}

void reportSkippedFile(ReportRun& run, const ReadError& error, const QString& path)
{
    run.run.diagnostics.addDataLoss(error.withFileName(path).formatSkippedNote());
}

void readCategoryCsv(TextInput& input, ReportRun& run)
{
    std::optional<CsvThreadResolver> threadResolver;
    std::optional<CategoryTable> table;
    const auto readHeader = [&](const Row& row) {
        const Header header(row);
        threadResolver.emplace(header, run.run);
        table.emplace(header, run);
    };
    readCsv(input, readHeader, [&](const Row& row) {
        if (const std::optional<Index> thread = threadResolver->findThread(row))
            table->add(row, *thread);
    });
    table->finish();
}

/// Reads the application page: one table for all runs, each below a run row (absent in 2019).
class ApplicationVisitor final : public PageVisitor {
public:
    ApplicationVisitor(QMap<int, ReportRun*> runsByIndex, QString path)
        : m_pendingRuns(std::move(runsByIndex)), m_path(std::move(path))
    {
    }

    bool beginTable(const Row& row) override
    {
        m_header.emplace(row);
        return m_header->hasColumn({u"id"}) && CategoryTable::matchesHeader(*m_header);
    }

    void visitRow(const Row& row) override
    {
        if (isRunRow(row))
            return beginNextRun();
        if (m_runIndex < 0) {
            m_hasRunRows = false;
            beginNextRun();
        }
        if (!m_table)
            return;
        skipRunOnError([&] {
            m_header->checkWidth(row, m_header->size());
            if (const std::optional<Index> thread = m_threadResolver->findThread(row[0]))
                m_table->add(row, *thread);
        });
    }

    bool endTable() override
    {
        finishRun();
        return false;
    }

    void skipPendingRuns(const ReadError& error)
    {
        for (ReportRun* run : std::as_const(m_pendingRuns))
            reportSkippedFile(*run, error, m_path);
    }

private:
    /// Returns true if `row` starts a run. A run name is free text and may resemble a label, so `row.depth`
    /// takes precedence if known.
    bool isRunRow(const Row& row) const
    {
        if (row.depth > 1 || !m_hasRunRows)
            return false;
        const std::optional<Level> level = parseLeadingLevel(row[0]);
        if (row.depth != 1)
            return !level;
        return m_runIndex >= 0 || level != Level::Node;
    }

    void beginNextRun()
    {
        finishRun();
        if (ReportRun* run = m_pendingRuns.value(++m_runIndex)) {
            m_threadResolver.emplace(run->run);
            skipRunOnError([&] { m_table.emplace(*m_header, *run); });
        }
    }

    void finishRun()
    {
        if (m_table)
            skipRunOnError([&] { m_table->finish(); });
        m_table.reset();
        m_pendingRuns.remove(m_runIndex);
    }

    template <typename Step>
    void skipRunOnError(const Step& step)
    {
        try {
            step();
        } catch (const ReadError& error) {
            reportSkippedFile(*m_pendingRuns.take(m_runIndex), error, m_path);
            m_table.reset();
        }
    }

    QMap<int, ReportRun*> m_pendingRuns;
    QString m_path;
    int m_runIndex = -1;
    bool m_hasRunRows = true; ///< until the first row shows otherwise
    std::optional<Header> m_header;
    std::optional<PageThreadResolver> m_threadResolver;
    std::optional<CategoryTable> m_table;
};

} // namespace

bool CategoryTable::matchesHeader(const Header& header)
{
    return header.hasColumn({u"binary", u"exe", u"mpi", u"omp"}) && header.findActiveTimeColumn() != noColumn;
}

CategoryTable::CategoryTable(const Header& header, ReportRun& run)
    : m_reportRun(run), m_run(run.run), m_activeTime(m_run.getActiveTime()),
      m_timeColumn(header.findActiveTimeColumn()), m_totalColumn(header.findColumn({u"total"})),
      m_sampleCountColumn(header.findColumn({u"nbcycleevents", u"eventcount"})),
      m_sampleCounts(m_sampleCountColumn == noColumn ? 0 : m_run.getThreadCount()),
      m_hasThreadRow(m_run.getThreadCount())
{
    if (!matchesHeader(header))
        throw ReadError("the header has no time column or no category columns", header.getLine());
    const bool hasAmounts = m_totalColumn != noColumn;
    for (std::size_t columnIndex = 0; columnIndex < header.size(); ++columnIndex) {
        if (hasAmounts ? !isAmountColumn(header[columnIndex]) : header[columnIndex].unit != u"%")
            continue;
        const Metric metric = getCategoryMetric(header[columnIndex].label);
        const auto hasKey = [&](const Category& existingCategory) {
            return existingCategory.column.metric.key == metric.key;
        };
        if (!m_run.findColumn(metric.key) && std::ranges::none_of(m_categories, hasKey))
            m_categories.push_back({{metric, {}}, columnIndex, hasAmounts && !findKnownMetric(metric.key)});
    }
    if (m_categories.empty())
        throw ReadError("the header has neither percentage columns nor a total column", header.getLine());
    std::ranges::stable_sort(m_categories, {}, &Category::isUnrecognized);
}

void CategoryTable::add(const Row& row, Index thread)
{
    // Since MAQAO 2026.1, a thread can have one row per sampled event. The first row has its time.
    if (m_hasThreadRow[thread])
        return;
    m_hasThreadRow[thread] = true;
    checkTime(row, thread);
    if (m_sampleCountColumn != noColumn)
        m_sampleCounts[thread] = static_cast<float>(std::min(parseAmount(row, m_sampleCountColumn), 1e15));
    if (m_activeTime[thread] == 0)
        return; // its fractions are 0 / 0
    const double total = m_totalColumn == noColumn ? 100 : parseAmount(row, m_totalColumn);
    double fractionSum = 0;
    for (Category& category : m_categories) {
        const double amount = category.isUnrecognized
                                  ? m_numberParser.parse(row[category.columnIndex], row.line).value_or(0)
                                  : parseAmount(row, category.columnIndex);
        const double fraction = total > 0 ? amount / total : 0;
        const bool isWithinTotal = fraction >= 0 && fractionSum + fraction <= 1 + fractionTolerance;
        if (!isWithinTotal) {
            if (!category.isUnrecognized)
                throw ReadError("the categories add up to " + formatPercent(fractionSum + fraction) +
                                    ": expected at most 100%",
                                row.line);
            category.isRejected = true;
        }
        if (fraction == 0 || category.isRejected)
            continue;
        fractionSum += fraction;
        category.column.values.resize(m_run.getThreadCount());
        category.column.values[thread] = clampRoundingError(fraction * m_activeTime[thread]);
    }
    if (fractionSum > 0 && fractionSum < 0.9 && m_totalColumn == noColumn)
        throw ReadError("the categories add up to only " + formatPercent(fractionSum), row.line);
}

double CategoryTable::parseAmount(const Row& row, std::size_t columnIndex)
{
    if (row[columnIndex].empty() || row[columnIndex] == "0.00")
        return 0;
    const std::optional<double> value = m_numberParser.parse(row[columnIndex], row.line, "%");
    if (!value || !std::isfinite(*value) || *value < 0)
        throw ReadError("invalid time " + quoteExcerpt(row[columnIndex]) + ": expected a non-negative number",
                        row.line);
    return *value;
}

/// Throws ReadError if the time in `row` differs from that of `thread`. PIDs repeat across containerized
/// runs, so equal IDs are insufficient.
void CategoryTable::checkTime(const Row& row, Index thread)
{
    const double time = parseAmount(row, m_timeColumn);
    if (std::abs(time - m_activeTime[thread]) > 0.02 + 0.01 * m_activeTime[thread]) {
        throw ReadError(QString("it belongs to another run: %1 has %2 there and %3 in the topology")
                            .arg(formatShortName(m_run, {Level::Thread, thread}), formatSeconds(time),
                                 formatSeconds(m_activeTime[thread])),
                        row.line);
    }
}

void CategoryTable::checkAllThreadsPresent() const
{
    for (const Index thread : m_run.getThreads()) {
        // A thread that was never sampled may have no row.
        if (!m_hasThreadRow[thread] && m_activeTime[thread] > 0.01) {
            throw ReadError("it belongs to another run or is cut short: it lacks " +
                            formatQualifiedName(m_run, {Level::Thread, thread}));
        }
    }
}

void CategoryTable::finish()
{
    checkAllThreadsPresent();
    m_reportRun.hasCategories = true;
    m_reportRun.sampleCounts = std::move(m_sampleCounts);
    for (Category& category : m_categories) {
        if (!category.column.values.empty() && !category.isRejected)
            m_run.columns.push_back(std::move(category.column));
    }
}

void requestCategoryCsvFiles(AuxiliaryFiles& files, ReportRuns runs)
{
    for (ReportRun& run : runs)
        files.requestFile(files.findProfilerFile(run.runIndex, categoryTableName), run,
                          [&run](TextInput& input) { readCategoryCsv(input, run); });
}

void requestCategoryPage(AuxiliaryFiles& files, ReportRuns runs)
{
    const QString path = files.findPage("application.html");
    QMap<int, ReportRun*> pendingRuns;
    for (ReportRun& run : runs) {
        if (!run.hasCategories)
            pendingRuns.insert(run.runIndex, &run);
    }
    files.requestFile(pendingRuns.isEmpty() ? QString() : path, runs, [pendingRuns, path](TextInput& input) {
        ApplicationVisitor visitor(pendingRuns, path);
        try {
            readPage(input, visitor);
            throw ReadError("it has no categories for this run");
        } catch (const ReadError& error) {
            visitor.skipPendingRuns(error);
        }
    });
}

} // namespace toposcope
