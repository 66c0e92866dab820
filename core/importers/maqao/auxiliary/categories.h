#pragma once

#include "core/importers/common/table_header.h"
#include "core/importers/maqao/report_files.h"
#include "core/importers/maqao/report_run.h"
#include "core/io/csv/number_parser.h"

namespace toposcope {

/// Converts the rows of a time-by-category table into columns of a run. Throws ReadError, leaving the run
/// unchanged, if the table is corrupt or belongs to another run.
class CategoryTable {
public:
    CategoryTable(const Header& header, ReportRun& run);

    static bool matchesHeader(const Header& header);

    void add(const Row& row, Index thread);
    /// Adds a column for each category with a non-zero time.
    void finish();

private:
    struct Category {
        Column column; ///< has no values until the first non-zero one
        std::size_t columnIndex = 0;
        bool isUnrecognized = false; ///< an unknown amount column, which may not be a time
        bool isRejected = false;
    };

    double parseAmount(const Row& row, std::size_t columnIndex);
    void checkTime(const Row& row, Index thread);
    void checkAllThreadsPresent() const;

    ReportRun& m_reportRun;
    Run& m_run;
    const Column& m_activeTime;
    std::size_t m_timeColumn;
    std::size_t m_totalColumn;
    std::size_t m_sampleCountColumn;
    std::vector<Category> m_categories;
    std::vector<float> m_sampleCounts;
    std::vector<bool> m_hasThreadRow;
    NumberParser m_numberParser;
};

inline const QString categoryTableName = "lprof_categorization.csv";

/// Requests each thread's time by category, and its sample count, from the lprof CSV files.
void requestCategoryCsvFiles(AuxiliaryFiles& files, ReportRuns runs);
/// Requests the time by category from the application page, for the `runs` that still have no categories.
void requestCategoryPage(AuxiliaryFiles& files, ReportRuns runs);

} // namespace toposcope
