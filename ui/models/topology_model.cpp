#include "ui/models/topology_model.h"

#include "core/analysis/layout/thread_order.h"
#include "core/model/display_names.h"
#include "core/util/format.h"
#include "ui/theme/rich_text.h"

namespace toposcope {

void TreeOrder::rebuild(const Run& run, const ThreadMask* filterMask, Shape shape, const Sorter& sort)
{
    m_run = &run;
    m_isFlat = shape == Shape::Flat;
    m_isCompact = shape == Shape::Compact;
    m_rowCounts = {};
    for (const Level level : {Level::Node, Level::Process, Level::Thread})
        m_rows.at(toLevelIndex(level)).assign(run.getElementCount(level), -1);
    const auto matchesFilter = [filterMask](TopologyElement thread) {
        return !filterMask || (*filterMask)[thread.index] != 0;
    };
    const auto hasRow = [&](TopologyElement element) {
        return isSingleThreadRow(element) ? matchesFilter({Level::Thread, run.processOffsets[element.index]})
                                          : getChildCount(element) > 0;
    };
    arrangeLevel(m_isFlat ? Level::Run : Level::Process, matchesFilter, sort);
    if (!m_isFlat) {
        arrangeLevel(Level::Node, hasRow, sort);
        arrangeLevel(Level::Run, hasRow, sort);
    }
}

bool TreeOrder::isSingleThreadRow(TopologyElement process) const
{
    return m_isCompact && process.level == Level::Process &&
           m_run->getProcessThreads(process.index).size() == 1;
}

TopologyElement TreeOrder::getRowElement(TopologyElement element) const
{
    return element.level == Level::Thread && isSingleThreadRow(getParent(element)) ? getParent(element)
                                                                                   : element;
}

template <typename Predicate>
void TreeOrder::arrangeLevel(Level parentLevel, const Predicate& matchesFilter, const Sorter& sort)
{
    const Level level = getChildLevel(parentLevel);
    std::vector<Index>& order = m_order.at(toLevelIndex(level));
    std::vector<Index>& counts = m_childCounts.at(toLevelIndex(parentLevel));
    std::vector<int>& rows = m_rows.at(toLevelIndex(level));
    order.resize(m_run->getElementCount(level));
    counts.resize(m_run->getElementCount(parentLevel));
    for (Index parent = 0; parent < counts.size(); ++parent) {
        const IndexRange childRange =
            isSingleThreadRow({parentLevel, parent}) ? IndexRange() : getChildRange({parentLevel, parent});
        Index count = 0;
        for (const Index index : childRange) {
            if (matchesFilter(TopologyElement{level, index}))
                order[childRange.first + count++] = index;
        }
        if (sort && count > 1)
            sort(level, std::span(order).subspan(childRange.first, count));
        for (Index row = 0; row < count; ++row)
            rows[order[childRange.first + row]] = static_cast<int>(row);
        counts[parent] = count;
        m_rowCounts.at(toLevelIndex(level)) += count;
    }
}

Index TreeOrder::getChildCount(TopologyElement parent) const
{
    return !m_run || parent.level == Level::Thread
               ? 0
               : m_childCounts.at(toLevelIndex(parent.level))[parent.index];
}

TopologyElement TreeOrder::getChild(TopologyElement parent, Index row) const
{
    const Level level = getChildLevel(parent.level);
    return {level, m_order.at(toLevelIndex(level))[getChildRange(parent).first + row]};
}

TopologyElement TreeOrder::getParent(TopologyElement element) const
{
    if (m_isFlat || element.level <= Level::Node)
        return {};
    return element.level == Level::Thread ? m_run->getAncestor(element.index, Level::Process)
                                          : TopologyElement{Level::Node, m_run->nodeByProcess[element.index]};
}

void TreeOrder::collectThreads(TopologyElement element, std::vector<Index>& threads) const
{
    if (element.level == Level::Thread || isSingleThreadRow(element))
        threads.push_back(m_run->getElementThreads(element).first);
    for (Index row = 0; row < getChildCount(element); ++row)
        collectThreads(getChild(element, row), threads);
}

Level TreeOrder::getChildLevel(Level parent) const
{
    return m_isFlat ? Level::Thread : static_cast<Level>(toLevelIndex(parent) + 1);
}

IndexRange TreeOrder::getChildRange(TopologyElement parent) const
{
    if (parent.level == Level::Run)
        return m_isFlat ? m_run->getThreads() : m_run->getNodes();
    return parent.level == Level::Node ? m_run->getNodeProcesses(parent.index)
                                       : m_run->getProcessThreads(parent.index);
}

namespace {

/// Stores `element` in the upper 32 bits and a hash in the lower 32 bits. Qt 6.4 hashes an index by adding
/// its row to its ID, and consecutive IDs collide so often that one sort takes 30 s.
quintptr encodeInternalId(TopologyElement element)
{
    static_assert(sizeof(quintptr) == 8, "a 64-bit system is required");
    const quint32 packed = element.index << 2U | static_cast<quint32>(element.level);
    return quintptr{packed} << 32U | (quint64{packed} * 0x9E3779B97F4A7C15U) >> 32U;
}

Qt::Alignment getTopologyColumnAlignment(int column)
{
    return Qt::AlignVCenter | (column == TopologyColumns::Name ? Qt::AlignLeft : Qt::AlignRight);
}

} // namespace

void TopologyModel::setRun(const ViewSnapshot& snapshot)
{
    beginResetModel();
    const QString sortColumnKey = m_sortColumn < 0 ? QString() : m_columns.getKey(m_sortColumn);
    m_columns.setSnapshot(snapshot);
    if (m_sortColumn >= m_columns.getCount() ||
        (m_sortColumn >= 0 && m_columns.getKey(m_sortColumn) != sortColumnKey))
        m_sortColumn = -1;
    rebuildOrder();
    endResetModel();
}

void TopologyModel::updateOutliers(const ViewSnapshot& snapshot)
{
    m_columns.setSnapshot(snapshot);
    if (m_sortColumn == TopologyColumns::SelectedMetric || m_sortColumn == TopologyColumns::Deviation)
        resortRows();
    if (rowCount() > 0) { // a range of several cells makes views repaint their entire viewport
        emit dataChanged(index(0, 0), index(0, columnCount() - 1), {Qt::DisplayRole});
    }
    emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
}

void TopologyModel::updateFilter(const ViewSnapshot& snapshot)
{
    beginResetModel();
    m_columns.setFilter(snapshot);
    rebuildOrder();
    endResetModel();
}

void TopologyModel::setFlat(bool isFlat)
{
    beginResetModel();
    m_isFlat = isFlat;
    if (isFlat && m_sortColumn < 0) {
        m_sortColumn = TopologyColumns::SelectedMetric;
        m_sortOrder = Qt::DescendingOrder;
    }
    rebuildOrder();
    endResetModel();
}

void TopologyModel::setShowsAllLevels(bool showsAllLevels)
{
    beginResetModel();
    m_showsAllLevels = showsAllLevels;
    rebuildOrder();
    endResetModel();
}

TopologyElement TopologyModel::getElement(const QModelIndex& index)
{
    const auto packed = static_cast<quint32>(index.internalId() >> 32U);
    return {static_cast<Level>(packed & 3U), packed >> 2U};
}

QModelIndex TopologyModel::findIndex(TopologyElement element, int column) const
{
    element = m_order.getRowElement(element);
    const int row = m_order.getRow(element);
    return row < 0 ? QModelIndex() : createIndex(row, column, encodeInternalId(element));
}

QModelIndex TopologyModel::index(int row, int column, const QModelIndex& parent) const
{
    if (row < 0 || row >= rowCount(parent) || column < 0 || column >= m_columns.getCount())
        return {};
    return createIndex(row, column,
                       encodeInternalId(m_order.getChild(getElement(parent), static_cast<Index>(row))));
}

QModelIndex TopologyModel::parent(const QModelIndex& child) const
{
    return findIndex(m_order.getParent(getElement(child)));
}

int TopologyModel::rowCount(const QModelIndex& parent) const
{
    return parent.column() > 0 ? 0 : static_cast<int>(m_order.getChildCount(getElement(parent)));
}

int TopologyModel::columnCount(const QModelIndex& /*parent*/) const
{
    return m_columns.getCount();
}

Qt::ItemFlags TopologyModel::flags(const QModelIndex& index) const
{
    if (!index.isValid())
        return {};
    const Qt::ItemFlags flags = Qt::ItemIsEnabled | Qt::ItemIsSelectable;
    return getElement(index).level == Level::Thread ? flags | Qt::ItemNeverHasChildren : flags;
}

QVariant TopologyModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const TopologyElement element = getElement(index);
    switch (role) {
    case Qt::DisplayRole:
        if (m_isFlat && index.column() == TopologyColumns::Name)
            return capitalize(
                formatQualifiedName(m_columns.getSnapshot().getRun(),
                                    getDisplayElement(m_columns.getSnapshot().getRun(), element.index)));
        return m_columns.formatCell(element, index.column());
    case Qt::TextAlignmentRole:
        return static_cast<int>(getTopologyColumnAlignment(index.column()));
    case Qt::ToolTipRole:
        return formatTooltip(element);
    case Qt::AccessibleDescriptionRole:
        return getOutlierClassName(m_columns.getSnapshot(), m_columns.getSnapshot().getOutlierClass(
                                                                m_columns.getRepresentativeThread(element)));
    default:
        return {};
    }
}

QString TopologyModel::formatTooltip(TopologyElement element) const
{
    const ViewSnapshot& snapshot = m_columns.getSnapshot();
    if (const IndexRange threads = snapshot.getRun().getElementThreads(element);
        element.level > Level::Node && threads.size() == 1)
        return rich::formatTooltip(describeThread(snapshot, threads.first));
    return rich::formatTooltip(
        {capitalize(formatQualifiedName(snapshot.getRun(), element)),
         formatInteger(m_columns.getOutlierCount(element)) + " of " +
             formatCount(snapshot.getRun().getElementThreads(element).size(), "thread") + " marked"});
}

QVariant TopologyModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= m_columns.getCount())
        return {};
    switch (role) {
    case Qt::DisplayRole:
        return m_columns.getTitle(section);
    case Qt::ToolTipRole:
        return rich::formatTooltip({m_columns.getHelpText(section)});
    case Qt::TextAlignmentRole:
        return static_cast<int>(getTopologyColumnAlignment(section));
    case Qt::InitialSortOrderRole:
        return section == TopologyColumns::Name ? Qt::AscendingOrder : Qt::DescendingOrder;
    default:
        return {};
    }
}

void TopologyModel::sort(int column, Qt::SortOrder order)
{
    if (column >= m_columns.getCount() || (column == m_sortColumn && (order == m_sortOrder || column < 0)))
        return;
    m_sortColumn = column;
    m_sortOrder = order;
    resortRows();
}

void TopologyModel::resortRows()
{
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    rebuildOrder();
    const QModelIndexList oldIndexes = persistentIndexList();
    QModelIndexList newIndexes;
    newIndexes.reserve(oldIndexes.size());
    for (const QModelIndex& index : oldIndexes)
        newIndexes << findIndex(getElement(index), index.column());
    changePersistentIndexList(oldIndexes, newIndexes);
    emit layoutChanged({}, VerticalSortHint);
}

void TopologyModel::rebuildOrder()
{
    const ViewSnapshot& snapshot = m_columns.getSnapshot();
    if (!snapshot)
        return;
    const std::vector<Index> nameRanks =
        m_sortColumn == TopologyColumns::Name ? computeNameRanks() : std::vector<Index>();
    IndexSorter sorter(m_sortOrder);
    const TreeOrder::Sorter sort = [&](Level level, std::span<Index> children) {
        sorter.sort(children, [&](Index index) { return getSortKey({level, index}, nameRanks); });
    };
    const TreeOrder::Sorter sortByRank = [&ranks = snapshot.getRun().ranks](Level level,
                                                                            std::span<Index> children) {
        const auto getRank = [&](Index process) {
            return static_cast<unsigned>(ranks[process]);
        }; // `noRank` sorts last
        if (level == Level::Process && !std::ranges::is_sorted(children, {}, getRank))
            IndexSorter(Qt::AscendingOrder).sort(children, getRank);
    };
    using Shape = TreeOrder::Shape;
    const Shape shape = m_isFlat ? Shape::Flat : m_showsAllLevels ? Shape::AllLevels : Shape::Compact;
    m_order.rebuild(snapshot.getRun(), snapshot.filterMask.get(), shape,
                    m_sortColumn < 0 ? sortByRank : sort);
}

/// Returns the natural-order rank of each node name, followed by that of each named ID.
std::vector<Index> TopologyModel::computeNameRanks() const
{
    const Run& run = m_columns.getSnapshot().getRun();
    std::vector<QByteArray> names;
    for (const QString& name : QStringList(run.nodeNames.begin(), run.nodeNames.end()) + run.idNames)
        names.push_back(name.toLower().toUtf8());
    std::vector<Index> order = IndexRange{0, static_cast<Index>(names.size())}.toVector();
    std::ranges::stable_sort(order,
                             [&](Index lhs, Index rhs) { return isNaturallyLess(names[lhs], names[rhs]); });
    std::vector<Index> ranks(order.size());
    for (Index position = 0; position < order.size(); ++position)
        ranks[order[position]] = position;
    return ranks;
}

double TopologyModel::getSortKey(TopologyElement element, const std::vector<Index>& nameRanks) const
{
    if (m_sortColumn != TopologyColumns::Name)
        return m_columns.getNumericValue(element, m_sortColumn);
    const Run& run = m_columns.getSnapshot().getRun();
    if (element.level == Level::Node)
        return nameRanks[element.index];
    const bool isThread = element.level == Level::Thread;
    if (const int rank = (isThread ? run.ompRanks : run.ranks)[element.index]; rank != noRank && !m_isFlat)
        return rank;
    constexpr double namedIdOffset = 1e15;
    const Id id = (isThread ? run.tids : run.pids)[element.index];
    return id >= 0 ? static_cast<double>(id)
                   : namedIdOffset + nameRanks[run.getNodeCount() + static_cast<Index>(-id - 1)];
}

} // namespace toposcope
