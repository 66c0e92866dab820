#pragma once

#include "core/report/tables/function_tables.h"
#include "ui/state/function_statistics.h"
#include "ui/state/view_snapshot.h"

#include <QAbstractItemModel>
#include <QStyledItemDelegate>

namespace toposcope {

/// A tree of functions and their loops. Waiting functions are grouped under the first row.
class FunctionModel : public QAbstractItemModel {
    Q_OBJECT

public:
    /// In a comparison, `Imbalance` is the difference, `Mean` and `Max` are the baseline and current means,
    /// and `MaxLocation` is the thread with the largest change.
    enum Field { Name, Imbalance, Sparkline, Mean, Max, MaxLocation, Source, Module, FieldCount };

    explicit FunctionModel(QObject* parent = nullptr);

    /// An empty `snapshot` clears the model.
    void setSnapshot(const ViewSnapshot& snapshot);
    /// Keeps the frames whose name, module or file contains every word of `text`, together with their
    /// function or loops.
    void setFilter(const QString& text);

    /// Returns null if the model is empty.
    const FunctionStatistics* getStatistics() const { return m_statistics; }
    /// Returns `noIndex` for the row that groups the waiting functions.
    Index getFrameId(const QModelIndex& index) const;
    /// Returns an invalid index if the filter excludes `frameId`.
    QModelIndex findIndex(Index frameId) const;
    QModelIndex getWaitingIndex() const { return getNodeIndex(getWaitingNode()); }
    const std::vector<ThreadColumns::Peak>& getSparkline(Index frameId) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return FieldCount; }
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    // A node is a frame ID, or one of these two IDs after the last frame.
    Index getWaitingNode() const { return static_cast<Index>(m_children.size() - 2); }
    Index getRootNode() const { return static_cast<Index>(m_children.size() - 1); }
    Index getNode(const QModelIndex& index) const;
    Index getParentNode(Index node) const;
    QModelIndex getNodeIndex(Index node, int column = 0) const;

    void buildTree();
    void sortRows();
    void defineColumns(int decimals);
    FrameRecord getRecord(Index frameId) const;
    double getNumericValue(Index frameId, int field) const;
    QString formatCell(Index frameId, int field) const;

    ViewSnapshot m_snapshot;
    const FunctionStatistics* m_statistics = nullptr;
    QStringList m_filterTerms;
    int m_sortField = Imbalance;
    Qt::SortOrder m_sortOrder = Qt::DescendingOrder;
    ColumnDefinitions<FrameRecord> m_columns; ///< indexed by `Field`
    std::vector<std::vector<Index>> m_children{2};
    std::vector<int> m_rows{-1, -1}; ///< row of each node under its parent; -1 if filtered out
    mutable QHash<Index, std::vector<ThreadColumns::Peak>> m_sparklineCache;
};

/// Draws the per-thread sparkline of each row, and mutes waiting time and values within noise.
class FunctionDelegate : public QStyledItemDelegate {
public:
    FunctionDelegate(const FunctionModel& model, QObject* parent)
        : QStyledItemDelegate(parent), m_model(model)
    {
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    const FunctionModel& m_model;
};

} // namespace toposcope
