#pragma once

#include "core/analysis/thread_filter.h"
#include "ui/models/topology_columns.h"

#include <QAbstractItemModel>

#include <array>
#include <functional>

namespace toposcope {

/// The rows of the tree and their order, stored as one permutation per level with no per-row object. The
/// children of a parent stay within their index range in the run.
class TreeOrder {
public:
    /// Sorts the children of one parent, which are passed in report order.
    using Sorter = std::function<void(Level level, std::span<Index> children)>;

    enum class Shape {
        Compact,   ///< a single-threaded process is one row
        AllLevels, ///< every thread has a row below its process
        Flat,      ///< all threads are children of the run
    };

    /// Rebuilds the rows. A parent with no thread in `filterMask` gets no row.
    void rebuild(const Run& run, const ThreadMask* filterMask, Shape shape, const Sorter& sort);
    /// Returns the process of a thread that has no row of its own, and otherwise `element`.
    TopologyElement getRowElement(TopologyElement element) const;

    Index getChildCount(TopologyElement parent) const;
    TopologyElement getChild(TopologyElement parent, Index row) const;
    TopologyElement getParent(TopologyElement element) const;
    /// Returns -1 if `element` has no row.
    int getRow(TopologyElement element) const
    {
        return element.level == Level::Run ? -1 : m_rows.at(toLevelIndex(element.level))[element.index];
    }
    Index getRowCount(Level level) const { return m_rowCounts.at(toLevelIndex(level)); }

    /// Appends the threads of `element` to `threads` in display order.
    void collectThreads(TopologyElement element, std::vector<Index>& threads) const;

private:
    static std::size_t toLevelIndex(Level level) { return static_cast<std::size_t>(level); }
    bool isSingleThreadRow(TopologyElement process) const;
    Level getChildLevel(Level parent) const;
    IndexRange getChildRange(TopologyElement parent) const;
    template <typename Predicate>
    void arrangeLevel(Level parentLevel, const Predicate& matchesFilter, const Sorter& sort);

    const Run* m_run = nullptr;
    bool m_isFlat = false;
    bool m_isCompact = false;
    std::array<std::vector<Index>, 4> m_order;
    std::array<std::vector<Index>, 4> m_childCounts;
    std::array<std::vector<int>, 4> m_rows;
    std::array<Index, 4> m_rowCounts{};
};

/// The Node > Process > Thread tree, or a flat list of threads. It implements sorting and filtering itself,
/// because QSortFilterProxyModel takes seconds on large runs.
class TopologyModel : public QAbstractItemModel {
    Q_OBJECT

public:
    using QAbstractItemModel::QAbstractItemModel;

    void setRun(const ViewSnapshot& snapshot);
    /// Updates after a change of metric or outlier threshold. Preserves selection and expansion.
    void updateOutliers(const ViewSnapshot& snapshot);
    void updateFilter(const ViewSnapshot& snapshot);
    /// A flat list is used for ranking, so it is initially sorted by the selected metric.
    void setFlat(bool isFlat);
    bool isFlat() const { return m_isFlat; }
    void setShowsAllLevels(bool showsAllLevels);
    bool showsAllLevels() const { return m_showsAllLevels; }
    int getSortColumn() const { return m_sortColumn; }
    Qt::SortOrder getSortOrder() const { return m_sortOrder; }

    const TopologyColumns& getColumns() const { return m_columns; }
    const TreeOrder& getOrder() const { return m_order; }
    static TopologyElement getElement(const QModelIndex& index);
    /// Returns the index of `element`, or an invalid index if it has no row. The only thread of a process may
    /// map to the process row.
    QModelIndex findIndex(TopologyElement element, int column = 0) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    bool hasChildren(const QModelIndex& parent = {}) const override { return rowCount(parent) > 0; }
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;
    /// Sorts stably at every level. A `column` of -1 restores the report order, with processes ordered by
    /// rank.
    void sort(int column, Qt::SortOrder order = Qt::AscendingOrder) override;

private:
    void rebuildOrder();
    void resortRows();
    double getSortKey(TopologyElement element, const std::vector<Index>& nameRanks) const;
    std::vector<Index> computeNameRanks() const;
    QString formatTooltip(TopologyElement element) const;

    TopologyColumns m_columns;
    TreeOrder m_order;
    bool m_isFlat = false;
    bool m_showsAllLevels = false;
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

} // namespace toposcope
