#include "ui/models/function_model.h"

#include "core/analysis/layout/thread_order.h"
#include "core/report/messages/function_text.h"
#include "core/util/format.h"
#include "ui/theme/colors.h"
#include "ui/theme/rich_text.h"
#include "ui/theme/style_primitives.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

/// Qt hashes a QModelIndex by adding its row and ID, so consecutive IDs would collide.
constexpr quintptr idStride = 1 << 20;

bool isNumeric(int field)
{
    return field == FunctionModel::Imbalance || field == FunctionModel::Mean || field == FunctionModel::Max;
}

int getAlignment(int field)
{
    return static_cast<int>(Qt::AlignVCenter | (isNumeric(field) ? Qt::AlignRight : Qt::AlignLeft));
}

bool matchesFilter(const Frame& frame, const QStringList& filterTerms)
{
    return std::ranges::all_of(filterTerms, [&](const QString& term) {
        return frame.name.contains(term, Qt::CaseInsensitive) ||
               frame.module.contains(term, Qt::CaseInsensitive) ||
               frame.source.toString().contains(term, Qt::CaseInsensitive);
    });
}

QColor getBarColor(const FunctionStatistics& statistics, Index frameId, double seconds, const Colors& colors)
{
    if (statistics.isChange)
        return statistics.isSignificant(frameId) ? getChangeColor(seconds > 0 ? 1 : -1, colors)
                                                 : colors.normal;
    // The bar height already shows the time, so short bars are not faded.
    return getRatioColor(std::max(1.0, computeRatioToMean(statistics.balances[frameId], seconds)),
                         isWaiting(statistics.getFrame(frameId).activity), statistics.isSignificant(frameId),
                         colors);
}

void drawSparkline(QPainter& painter, const QRectF& box, const FunctionModel& model, Index frameId,
                   const Colors& colors)
{
    const FunctionStatistics& statistics = *model.getStatistics();
    const std::vector<ThreadColumns::Peak>& peaks = model.getSparkline(frameId);
    const auto [minPeak, maxPeak] = std::ranges::minmax(peaks, {}, &ThreadColumns::Peak::seconds);
    const double top = std::max(0.0, maxPeak.seconds);
    const double span = top - std::min(0.0, minPeak.seconds);
    if (span <= 0)
        return;
    const double zeroY = box.top() + top / span * box.height();
    const double width = box.width() / static_cast<double>(peaks.size());
    painter.fillRect(QRectF(box.left(), zeroY, box.width(), 1), colors.grid);
    for (double left = box.left(); const auto& [seconds, thread] : peaks) {
        QColor color = getBarColor(statistics, frameId, seconds, colors);
        color.setAlphaF(statistics.profile->isBorrowed(thread) ? 0.55F : 1.0F);
        const QRectF bar(left, zeroY, width - (width >= 4 ? 1 : 0), -seconds / span * box.height());
        painter.fillRect(bar.normalized(), color);
        left += width;
    }
}

} // namespace

FunctionModel::FunctionModel(QObject* parent) : QAbstractItemModel(parent)
{
    defineColumns(2);
}

void FunctionModel::defineColumns(int decimals)
{
    const bool isChange = m_statistics && m_statistics->isChange;
    ColumnDefinitions<FrameRecord> columns = defineFrameColumns(decimals);
    columns.push_back({{"sparkline",
                        "By thread",
                        {},
                        isChange ? "The change of each paired thread."
                                 : "The time of all threads, in the order of the heat map."},
                       [](const FrameRecord&) { return TableCell(); }});
    m_columns =
        selectColumns(columns, isChange ? QStringList{"changed_name", "change", "sparkline", "before",
                                                      "after", "most_changed_name", "short_source", "module"}
                                        : QStringList{"short_name", "imbalance_s", "sparkline", "mean_s",
                                                      "max_s", "busiest_name", "short_source", "module"});
    m_columns[Name].column.title = "Function";
}

void FunctionModel::setSnapshot(const ViewSnapshot& snapshot)
{
    beginResetModel();
    m_snapshot = snapshot;
    m_statistics = snapshot ? &m_snapshot.getFunctionStatistics() : nullptr;
    m_sparklineCache.clear();
    defineColumns(2); // for getNumericValue
    double maxValue = 0;
    for (const Index frameId : m_statistics ? m_statistics->functions : std::vector<Index>())
        maxValue = std::max({maxValue, getNumericValue(frameId, Mean), getNumericValue(frameId, Max)});
    defineColumns(selectDecimalCount(maxValue / 10));
    buildTree();
    endResetModel();
}

void FunctionModel::setFilter(const QString& text)
{
    beginResetModel();
    m_filterTerms = text.split(' ', Qt::SkipEmptyParts);
    buildTree();
    endResetModel();
}

void FunctionModel::buildTree()
{
    const auto count = static_cast<Index>(m_statistics ? m_statistics->profile->frames.size() : 0);
    m_children.assign(count + 2, {});
    std::vector<bool> isMatch(count);
    for (const Index frameId : IndexRange{0, count})
        isMatch[frameId] = matchesFilter(m_statistics->getFrame(frameId), m_filterTerms);
    for (const Index frameId : IndexRange{0, count}) {
        const Frame& frame = m_statistics->getFrame(frameId);
        if (frame.isLoop() && (isMatch[frameId] || isMatch[frame.enclosingFunction]))
            m_children[frame.enclosingFunction].push_back(frameId);
    }
    for (const Index frameId : IndexRange{0, count}) {
        if (!m_statistics->getFrame(frameId).isLoop() && (isMatch[frameId] || !m_children[frameId].empty()))
            m_children[getParentNode(frameId)].push_back(frameId);
    }
    sortRows();
}

void FunctionModel::sortRows()
{
    const auto frameCount = static_cast<Index>(m_children.size() - 2);
    const bool isByText = m_sortField == Name || m_sortField == Source || m_sortField == Module;
    std::vector<QByteArray> texts(isByText ? frameCount : 0);
    for (Index frameId = 0; frameId < texts.size(); ++frameId)
        texts[frameId] = formatCell(frameId, m_sortField).toLower().toUtf8();
    const auto compareByText = [&](Index lhs, Index rhs) {
        if (texts[lhs].isEmpty() || texts[rhs].isEmpty())
            return texts[rhs].isEmpty() && !texts[lhs].isEmpty();
        return m_sortOrder == Qt::AscendingOrder ? isNaturallyLess(texts[lhs], texts[rhs])
                                                 : isNaturallyLess(texts[rhs], texts[lhs]);
    };
    std::erase(m_children[getRootNode()], getWaitingNode());
    m_rows.assign(m_children.size(), -1);
    IndexSorter meanSorter(Qt::DescendingOrder);
    IndexSorter fieldSorter(m_sortOrder);
    for (std::vector<Index>& children : m_children) {
        meanSorter.sort(children,
                        [&](Index frameId) { return getNumericValue(frameId, Mean); }); // breaks ties
        if (isByText)
            std::ranges::stable_sort(children, compareByText);
        else // sort by magnitude: improvements matter as much as regressions
            fieldSorter.sort(children,
                             [&](Index frameId) { return std::abs(getNumericValue(frameId, m_sortField)); });
        if (&children == &m_children[getRootNode()] && !m_children[getWaitingNode()].empty())
            children.insert(children.begin(), getWaitingNode());
        for (int row = 0; const Index child : children)
            m_rows[child] = row++;
    }
}

void FunctionModel::sort(int column, Qt::SortOrder order)
{
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    m_sortField = column < 0 ? Imbalance : column;
    m_sortOrder = order;
    sortRows();
    const QModelIndexList oldIndexes = persistentIndexList();
    QModelIndexList newIndexes;
    for (const QModelIndex& index : oldIndexes)
        newIndexes << getNodeIndex(getNode(index), index.column());
    changePersistentIndexList(oldIndexes, newIndexes);
    emit layoutChanged({}, VerticalSortHint);
}

Index FunctionModel::getNode(const QModelIndex& index) const
{
    return index.isValid() ? static_cast<Index>(index.internalId() / idStride) : getRootNode();
}

Index FunctionModel::getParentNode(Index node) const
{
    if (node >= getWaitingNode())
        return getRootNode();
    const Frame& frame = m_statistics->getFrame(node);
    return frame.isLoop()              ? frame.enclosingFunction
           : isWaiting(frame.activity) ? getWaitingNode()
                                       : getRootNode();
}

QModelIndex FunctionModel::getNodeIndex(Index node, int column) const
{
    return m_rows[node] < 0 ? QModelIndex() : createIndex(m_rows[node], column, node * idStride);
}

Index FunctionModel::getFrameId(const QModelIndex& index) const
{
    return getNode(index) < getWaitingNode() ? getNode(index) : noIndex;
}

QModelIndex FunctionModel::findIndex(Index frameId) const
{
    return frameId < getWaitingNode() ? getNodeIndex(frameId) : QModelIndex();
}

const std::vector<ThreadColumns::Peak>& FunctionModel::getSparkline(Index frameId) const
{
    auto it = m_sparklineCache.find(frameId);
    if (it == m_sparklineCache.end())
        it = m_sparklineCache.insert(
            frameId, m_statistics->sparklineColumns.computePeaks(m_statistics->getFrame(frameId).times));
    return *it;
}

QModelIndex FunctionModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent)
               ? getNodeIndex(m_children[getNode(parent)][static_cast<std::size_t>(row)], column)
               : QModelIndex();
}

QModelIndex FunctionModel::parent(const QModelIndex& index) const
{
    return getNodeIndex(getParentNode(getNode(index)));
}

int FunctionModel::rowCount(const QModelIndex& parent) const
{
    return parent.column() > 0 ? 0 : static_cast<int>(m_children[getNode(parent)].size());
}

FrameRecord FunctionModel::getRecord(Index frameId) const
{
    const Frame* frame = &m_statistics->getFrame(frameId);
    if (m_statistics->isChange)
        return {frame, &m_snapshot.getRun(), nullptr, &m_statistics->changes[frameId],
                m_statistics->maxThreadChanges[frameId].thread};
    const FrameBalance& balance = m_statistics->balances[frameId];
    return {frame, &m_snapshot.getRun(), &balance, nullptr, balance.busiestThread};
}

double FunctionModel::getNumericValue(Index frameId, int field) const
{
    const FrameRecord record = getRecord(frameId);
    if (field == MaxLocation)
        return record.maxThread == noIndex ? noValue : record.maxThread;
    if (field == Sparkline && m_statistics->isChange)
        return m_statistics->maxThreadChanges[frameId].seconds;
    return m_columns[static_cast<std::size_t>(isNumeric(field) ? field : Imbalance)]
        .getValue(record)
        .toNumber();
}

QString FunctionModel::formatCell(Index frameId, int field) const
{
    // Shortening a name is slow, so the cached one is used.
    return field == Name ? m_statistics->names[frameId]
                         : m_columns[static_cast<std::size_t>(field)].createCell(getRecord(frameId)).toText();
}

QVariant FunctionModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    if (role == Qt::TextAlignmentRole)
        return getAlignment(index.column());
    const Index frameId = getFrameId(index);
    if (frameId == noIndex && role == Qt::ToolTipRole)
        return rich::formatTooltip(
            {"Time in MPI, OpenMP and locks is the effect of an imbalance, and not its cause."});
    if (frameId == noIndex && role == Qt::DisplayRole && index.column() == Name)
        return "Waiting: " + formatCount(std::ssize(m_children[getWaitingNode()]), "function");
    if (frameId == noIndex)
        return {};
    if (role == Qt::ToolTipRole)
        return rich::formatTooltip({formatFullFrameName(*m_statistics->profile, frameId),
                                    formatFrameLocation(m_statistics->getFrame(frameId))});
    return role == Qt::DisplayRole ? formatCell(frameId, index.column()) : QVariant();
}

QVariant FunctionModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= FieldCount)
        return {};
    const TableColumn& column = m_columns[static_cast<std::size_t>(section)].column;
    if (role == Qt::DisplayRole)
        return column.title;
    if (role == Qt::ToolTipRole && !column.description.isEmpty())
        return rich::formatTooltip({column.description});
    if (role == Qt::InitialSortOrderRole)
        return isNumeric(section) || section == Sparkline ? Qt::DescendingOrder : Qt::AscendingOrder;
    return role == Qt::TextAlignmentRole ? getAlignment(section) : QVariant();
}

void FunctionDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                             const QModelIndex& index) const
{
    const Colors& colors = Colors::fromPalette(option.palette);
    if (option.state.testFlag(QStyle::State_Selected))
        painter->fillRect(option.rect, option.palette.highlight());
    const Index frameId = m_model.getFrameId(index);
    const QRect box = option.rect.adjusted(space::tight, 0, -space::tight, 0);
    if (frameId != noIndex && index.column() == FunctionModel::Sparkline)
        return drawSparkline(*painter, box.adjusted(0, 3, 0, -4), m_model, frameId, colors);

    const bool isImbalance = index.column() == FunctionModel::Imbalance;
    const bool isMuted = frameId == noIndex || index.column() >= FunctionModel::MaxLocation ||
                         (isImbalance && !m_model.getStatistics()->isSignificant(frameId));
    painter->setPen(isMuted ? colors.mutedText : colors.text);
    painter->setFont(isImbalance && !isMuted ? getStyleFont(TextStyle::Strong, option.font) : option.font);
    QString text = index.data().toString();
    // If a loop name does not fit, show its source lines instead.
    if (frameId != noIndex && index.column() == FunctionModel::Name &&
        m_model.getStatistics()->getFrame(frameId).isLoop() &&
        m_model.getStatistics()->getFrame(frameId).source.firstLine > 0 &&
        option.fontMetrics.horizontalAdvance(text) > box.width())
        text = index.siblingAtColumn(FunctionModel::Source).data().toString();
    if (index.column() == FunctionModel::Name)
        text = elideFunctionName(QFontMetricsF(painter->fontMetrics()), text, box.width() - 1);
    painter->drawText(box, index.data(Qt::TextAlignmentRole).toInt(),
                      painter->fontMetrics().elidedText(text, Qt::ElideMiddle, box.width()));
}

QSize FunctionDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    return {option.fontMetrics.horizontalAdvance(index.data().toString()) + 3 * space::tight,
            option.fontMetrics.height() + 7};
}

} // namespace toposcope
