#pragma once

#include "ui/state/view_snapshot.h"

#include <QHash>

#include <array>

namespace toposcope {

/// Computes the cell values of the topology tree. A parent shows the maximum value of its threads, as the
/// report does, and the deviation of its representative thread.
class TopologyColumns {
public:
    /// The selected metric comes first; all metrics of the run follow, starting at `FirstMetric`.
    enum FixedColumn { Name, SelectedMetric, Deviation, Change, Cpu, Processes, Threads, FirstMetric };

    void setSnapshot(const ViewSnapshot& snapshot);
    /// Updates the snapshot after a change that affects neither the run nor the outliers.
    void setFilter(const ViewSnapshot& snapshot) { m_snapshot = snapshot; }
    const ViewSnapshot& getSnapshot() const { return m_snapshot; }

    int getCount() const
    {
        return m_snapshot ? FirstMetric + static_cast<int>(m_snapshot.getRun().columns.size()) : 0;
    }
    /// Returns a key for `column` that is stable across reports.
    QString getKey(int column) const;
    QString getTitle(int column) const;
    QString getHelpText(int column) const;
    /// Returns false if `column` would be empty or duplicate the selected metric.
    bool isApplicable(int column) const;

    /// Returns the sort value, or `noValue` for an empty cell.
    double getNumericValue(TopologyElement element, int column) const;
    QString formatCell(TopologyElement element, int column) const;
    /// Returns the ID that the row name omits, such as "PID 4711", or an empty string.
    QString formatSecondaryId(TopologyElement element) const;
    /// Returns the zero position and the end of the deviation bar of `element`, as fractions of the available
    /// width.
    std::pair<double, double> getDeviationBar(TopologyElement element) const;

    Index getRepresentativeThread(TopologyElement element) const;
    /// Returns true if the outlier class and deviation of `element` come from a low outlier while its value
    /// comes from another thread.
    bool isRepresentedByLowOutlier(TopologyElement element) const;
    Index getOutlierCount(TopologyElement element) const;

private:
    struct Summary {
        Index representativeThread = 0;
        Index outlierCount = 0;
    };

    const Column* findMetricColumn(int column) const;
    double computeDeviation(Index thread) const;
    QString formatCpuList(TopologyElement element) const;
    Summary computeSummary(IndexRange threads) const;
    Summary getSummary(TopologyElement element) const;

    ViewSnapshot m_snapshot;
    double m_maxNegativeDeviation = 0; ///< absolute value
    double m_maxPositiveDeviation = 0;
    /// Only rows with at least `minCachedThreadCount` threads are cached.
    mutable QHash<quint64, double> m_maxValueCache;
    mutable QHash<quint64, Summary> m_summaryCache;
};

} // namespace toposcope
