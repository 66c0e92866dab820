#include "core/importers/maqao/topology_page.h"

#include "core/importers/common/skipped_runs.h"
#include "core/importers/maqao/run_settings.h"
#include "core/importers/maqao/tree_table.h"
#include "core/io/html/page_reader.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

namespace toposcope {
namespace {

class TopologyVisitor final : public PageVisitor {
public:
    explicit TopologyVisitor(ResourceLimiter& limiter) : m_limiter(limiter) {}

    void visitTitle(const QString& text) override { m_preamble.addHeading(text); }
    void visitHeading(const QString& text) override { m_preamble.addHeading(text); }
    void visitSetting(const QString& key, const QString& value) override
    {
        m_preamble.addSetting({key, value});
    }

    bool beginTable(const Row& row) override
    {
        const Header header(row);
        if (!TreeTable::matchesHeader(header))
            return false;
        m_table = std::make_unique<TreeTable>(header, TreeTable::Origin::Page, '\t', m_limiter);
        // A run with a heading but no table still has directories, so it counts in the index.
        const int runIndex = m_tableCount++ + m_preamble.getSkippedRunCount();
        m_runMetadata = {};
        m_preamble.transferToRun(m_runMetadata);
        m_runIndex = runIndex;
        return true;
    }

    void visitRow(const Row& row) override
    {
        if (m_table)
            skipRunOnError([&] { m_table->add(row); });
        else
            m_limiter.reserveThread(0, row.line); // bounds an infinite table
    }

    bool endTable() override
    {
        if (m_table)
            skipRunOnError([&] { addRun(m_table->finish()); });
        m_table.reset();
        return true;
    }

    /// Handles a page-level `error`, after which parsing cannot continue.
    void handlePageError(const ReadError& error)
    {
        m_skippedRuns.add(m_runs.empty()
                              ? "all runs"
                              : "any run after " + getRunName(m_runs.back().run, m_runs.back().runIndex),
                          error);
    }

    TopologyPage finish()
    {
        if (m_runs.empty()) {
            m_skippedRuns.rethrowFirstError();
            return {};
        }
        Diagnostics& diagnostics = m_runs.front().run.diagnostics;
        diagnostics.merge(m_skippedRuns.getDiagnostics());
        if (const int tablelessRunCount = m_preamble.getTablelessRunCount(); tablelessRunCount > 0)
            diagnostics.addLostRun("Left out " + formatCount(tablelessRunCount, "run") +
                                   " that the page names but has no table for.");
        for (ReportRun& run : m_runs)
            run.run.name = getRunName(run.run, run.runIndex);
        return {m_preamble.getTitle(), std::move(m_runs)};
    }

private:
    static QString getRunName(const Run& run, int runIndex)
    {
        return run.name.isEmpty() ? "run_" + QString::number(runIndex) : run.name;
    }

    void addRun(Run run)
    {
        run.name = m_runMetadata.name;
        run.settings = std::move(m_runMetadata.settings);
        run.launch = m_runMetadata.launch;
        m_runs.push_back({std::move(run), m_runIndex, m_table->takeLinks()});
    }

    template <typename Step>
    void skipRunOnError(const Step& step)
    {
        // Not `tryRead`, which would build the run's name for every row.
        try {
            step();
        } catch (const ReadError& error) {
            m_skippedRuns.add("the run " + getRunName(m_runMetadata, m_runIndex), error);
            m_table.reset();
        }
    }

    ResourceLimiter& m_limiter;
    RunPreamble m_preamble;
    std::unique_ptr<TreeTable> m_table;
    Run m_runMetadata;
    int m_tableCount = 0;
    int m_runIndex = 0;
    std::vector<ReportRun> m_runs;
    SkippedRuns m_skippedRuns{m_limiter};
};

} // namespace

TopologyPage readTopologyPage(TextInput& input, ResourceLimiter& limiter)
{
    TopologyVisitor visitor(limiter);
    try {
        readPage(input, visitor);
    } catch (const ReadError& error) {
        visitor.handlePageError(error);
    }
    return visitor.finish();
}

} // namespace toposcope
