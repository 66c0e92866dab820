#pragma once

#include "core/importers/common/metric_row_parser.h"
#include "core/importers/common/run_builder.h"
#include "core/importers/maqao/report_run.h"
#include "core/model/run.h"

#include <optional>
#include <string_view>

namespace toposcope {

/// The first cell of a row in a Node > Process > Thread table.
struct RowLabel {
    Level level = Level::Node;
    bool isExpanded = false; ///< has an expanded marker, so child rows must follow
    std::string_view host = {};
    Id id = 0;
    int rank = noRank;
    int ompRank = noRank;
};

/// Parses labels such as "►Node cn1+", "Process 70" and "MPI # 0 - OMP # 0.1 (TID 71)".
std::optional<RowLabel> parseRowLabel(std::string_view cell);

/// Returns `cell` without its leading and trailing tree markers.
std::string_view stripTreeMarkers(std::string_view cell);

/// Returns the level of the label at the start of `text`, ignoring what follows the label.
std::optional<Level> parseLeadingLevel(std::string_view text);

/// Returns MAQAO's default sampling parameters, which the report's files may override.
Measurement createDefaultMeasurement();

/// Reads the rows of one Node > Process > Thread table, and validates each parent row against its children.
class TreeTable {
public:
    /// A page contains all rows. Text copied from a browser lacks collapsed rows.
    enum class Origin { Page, Text };

    static bool matchesHeader(const Header& header);
    static bool isProcessCount(const HeaderName& name);
    static bool isThreadCount(const HeaderName& name);

    TreeTable(const Header& header, Origin origin, char separator, ResourceLimiter& limiter);

    /// Returns false if `row` is not part of the table, such as a footer.
    bool add(const Row& row);
    Run finish();
    /// Call only after `finish`.
    ThreadLinks takeLinks() { return std::move(m_links); }

private:
    struct ParentRow {
        std::string text;
        RowLabel label;
        qint64 line = 0;
        std::optional<Id> declaredProcessCount = {};
        std::optional<Id> declaredThreadCount = {};
        double declaredTime = noValue;
        Id processCount = 0;
        Id threadCount = 0;
        double maxThreadTime = 0;
    };

    bool addUnlabeledRow(const Row& row);
    ParentRow readParentRow(const Row& row, const RowLabel& label);
    void addThread(const Row& row, const RowLabel& label);
    void closeProcess();
    void addCollapsedProcess();
    void closeNode();
    void checkAgainstChildren(const ParentRow& parent);

    Header m_header;
    Origin m_origin;
    std::size_t m_idColumn;
    std::size_t m_timeColumn;
    std::size_t m_processesColumn;
    std::size_t m_threadsColumn;
    MetricRowParser m_cells;
    RunBuilder m_builder;
    ThreadLinks m_links;
    std::string m_host;
    std::optional<ParentRow> m_node;
    std::optional<ParentRow> m_process;
    Id m_observedThreadCount = 0;
    bool m_hasCollapsedThreads = false;
    bool m_areCollapseMarkersUnreliable = false;
    QString m_timeMismatchMessage;
};

} // namespace toposcope
