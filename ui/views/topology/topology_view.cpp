#include "ui/views/topology/topology_view.h"

#include "core/model/display_names.h"
#include "core/util/format.h"
#include "ui/models/topology_delegate.h"
#include "ui/state/preferences.h"
#include "ui/theme/colors.h"
#include "ui/theme/style_primitives.h"

#include <QHeaderView>
#include <QMenu>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace toposcope {
namespace {

// QTreeView stores an index per expanded row and a range per non-contiguous selected row. Above these counts,
// every sort or repaint takes seconds.
constexpr Index maxExpandedRowCount = 100'000;
constexpr Index maxMultiSelectRowCount = 10'000;
/// A tree with at most this many rows is fully expanded initially.
constexpr Index autoExpandRowCount = 26;

} // namespace

TopologyView::TopologyView(ViewState& state, QWidget* parent) : QTreeView(parent), m_state(state)
{
    setAccessibleName("Nodes, processes and threads");
    setUniformRowHeights(true);
    setIndentation(space::large);
    setMinimumWidth(360); // keeps the outlier markers visible
    setFrameShape(NoFrame);
    m_model.setShowsAllLevels(Preferences().showsAllLevels());
    setModel(&m_model);
    setItemDelegate(new TopologyDelegate(m_model, this));
    header()->setStretchLastSection(false);
    header()->setSortIndicatorClearable(true);
    header()->setSortIndicator(-1, Qt::AscendingOrder);
    setSortingEnabled(true);
    header()->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(header(), &QWidget::customContextMenuRequested, this, [this](QPoint position) {
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        populateColumnMenu(*menu);
        menu->popup(header()->mapToGlobal(position));
    });
    connect(header(), &QHeaderView::sectionResized, this, [this](int column, int, int width) {
        if (!m_isSyncingWithState && width > 0)
            Preferences().setColumnWidth(m_model.getColumns().getKey(column), width);
    });
    connect(this, &QTreeView::activated, this, [this](const QModelIndex& index) {
        if (!m_model.hasChildren(index.siblingAtColumn(0)))
            emit explanationRequested();
    });
    connect(&state, &ViewState::changed, this, &TopologyView::onStateChanged);
}

void TopologyView::onStateChanged(ViewState::Changes changes)
{
    const QScopedValueRollback syncGuard(m_isSyncingWithState, true);
    const ViewSnapshot& snapshot = m_state.getSnapshot();
    if (changes.testFlag(ViewState::RunChanged)) {
        m_model.setRun(snapshot);
        header()->setSortIndicator(m_model.getSortColumn(), header()->sortIndicatorOrder());
        // The count columns are empty in most rows, so move them after the metrics.
        for (const int column : {TopologyColumns::Processes, TopologyColumns::Threads})
            header()->moveSection(header()->visualIndex(column), header()->count() - 1);
    } else {
        if (changes.testFlag(ViewState::OutliersChanged))
            m_model.updateOutliers(snapshot);
        if (changes.testFlag(ViewState::FilterChanged))
            m_model.updateFilter(snapshot);
    }
    if (changes.testFlag(ViewState::OutliersChanged))
        updateColumns();
    if (changes.testFlag(ViewState::FilterChanged))
        onModelReset();
    else if (changes.testFlag(ViewState::SelectionChanged))
        revealElement(m_state.getSelection());
}

void TopologyView::onModelReset()
{
    const TreeOrder& order = m_model.getOrder();
    const Index parentRowCount = order.getRowCount(Level::Node) + order.getRowCount(Level::Process);
    const Index totalRowCount = parentRowCount + order.getRowCount(Level::Thread);
    setSelectionMode(totalRowCount <= maxMultiSelectRowCount ? ExtendedSelection : SingleSelection);
    setRootIsDecorated(!m_model.isFlat());
    // Expand filter matches automatically.
    if (totalRowCount <= autoExpandRowCount ||
        (m_state.getSnapshot().filterMask && parentRowCount <= maxMultiSelectRowCount))
        expandToLevel(Level::Thread);
    else if (parentRowCount <= autoExpandRowCount)
        expandToLevel(Level::Process);
    revealElement(m_state.getSelection());
}

void TopologyView::revealElement(TopologyElement element)
{
    const QModelIndex index = m_model.findIndex(element);
    if (!index.isValid() || currentIndex().siblingAtColumn(0) == index)
        return;
    // Expanding from the innermost parent outward lays out the rows once instead of once per level.
    for (QModelIndex parent = index.parent(); parent.isValid(); parent = parent.parent())
        expand(parent);
    const int horizontalOffset = horizontalScrollBar()->value();
    const bool isInView =
        viewport()->rect().contains(visualRect(index).center()) && visualRect(index).isValid();
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    if (!isInView)
        scrollTo(index, PositionAtCenter);
    horizontalScrollBar()->setValue(horizontalOffset);
}

void TopologyView::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QTreeView::currentChanged(current, previous);
    if (!m_isSyncingWithState && current.isValid())
        m_state.selectElement(TopologyModel::getElement(current));
}

void TopologyView::setFlat(bool isFlat)
{
    const QScopedValueRollback syncGuard(m_isSyncingWithState, true);
    m_model.setFlat(isFlat);
    if (!m_state.getSnapshot())
        return;
    sortByColumn(m_model.getSortColumn(), m_model.getSortOrder());
    updateColumns();
    onModelReset();
}

void TopologyView::setShowsAllLevels(bool showsAllLevels)
{
    const QScopedValueRollback syncGuard(m_isSyncingWithState, true);
    Preferences().setShowsAllLevels(showsAllLevels);
    m_model.setShowsAllLevels(showsAllLevels);
    updateColumns();
    onModelReset();
}

/// The style draws ► and ▼. A leaf row gets ○, as on the profiler's HTML page.
void TopologyView::drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const
{
    painter->fillRect(rect, selectionModel()->isSelected(index) ? palette().highlight() : palette().base());
    if (m_model.hasChildren(index)) {
        QStyleOption option;
        option.initFrom(this);
        option.rect = rect.adjusted(rect.width() - indentation(), 0, 0, 0).translated(2, 0);
        option.state = QStyle::State_Children | (isExpanded(index) ? QStyle::State_Open : QStyle::State_None);
        style()->drawPrimitive(QStyle::PE_IndicatorBranch, &option, painter, this);
    } else if (!m_model.isFlat()) {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Colors::fromPalette(palette()).mutedText);
        painter->drawEllipse(QPointF(rect.right() + 3 - indentation() / 2.0, QRectF(rect).center().y()), 2.5,
                             2.5);
        painter->restore();
    }
}

void TopologyView::restoreReportOrder()
{
    sortByColumn(-1, Qt::AscendingOrder);
}

void TopologyView::expandToLevel(Level level)
{
    if (m_model.isFlat())
        return; // expandToDepth would store every leaf as expanded
    const TreeOrder& order = m_model.getOrder();
    if (level == Level::Node || order.getRowCount(Level::Node) > maxExpandedRowCount)
        collapseAll();
    else if (level == Level::Process || order.getRowCount(Level::Process) > maxExpandedRowCount)
        expandToDepth(0);
    else
        expandAll();
    if (level == Level::Thread && order.getRowCount(Level::Process) > maxExpandedRowCount)
        emit statusMessagePosted("Over " + formatInteger(maxExpandedRowCount) +
                                 " processes are not opened at once. The flat list shows every thread.");
}

void TopologyView::updateColumns()
{
    const QScopedValueRollback syncGuard(m_isSyncingWithState, true);
    const Preferences preferences;
    const QStringList hiddenKeys = preferences.getHiddenColumns();
    const TopologyColumns& columns = m_model.getColumns();
    for (int column = 0; column < columns.getCount(); ++column) {
        const bool isCount = column == TopologyColumns::Processes || column == TopologyColumns::Threads;
        setColumnHidden(column, !columns.isApplicable(column) ||
                                    hiddenKeys.contains(columns.getKey(column)) ||
                                    (isCount && m_model.isFlat()));
        setColumnWidth(column,
                       preferences.getColumnWidth(columns.getKey(column), computeDefaultWidth(column)));
    }
    fitDeviationColumn();
}

void TopologyView::resizeEvent(QResizeEvent* event)
{
    QTreeView::resizeEvent(event);
    if (m_state.getSnapshot() && m_model.columnCount() > 0)
        fitDeviationColumn();
}

/// Widens the deviation column so that no column is cut off at the right edge, unless the user has set its
/// width.
void TopologyView::fitDeviationColumn()
{
    constexpr int deviationColumn = TopologyColumns::Deviation;
    if (Preferences().getColumnWidth(m_model.getColumns().getKey(deviationColumn), 0) > 0)
        return;
    const QScopedValueRollback syncGuard(m_isSyncingWithState, true);
    int availableWidth = viewport()->width();
    for (int visualIndex = 0; visualIndex < header()->count(); ++visualIndex) {
        const int column = header()->logicalIndex(visualIndex);
        const int width =
            column == deviationColumn ? computeDefaultWidth(deviationColumn) : columnWidth(column);
        if (width > availableWidth && column > TopologyColumns::Cpu)
            break;
        availableWidth -= width;
    }
    setColumnWidth(deviationColumn,
                   computeDefaultWidth(deviationColumn) + std::clamp(availableWidth, -48, 200));
}

int TopologyView::computeDefaultWidth(int column) const
{
    const auto measureWidth = [&](const QString& text) { return fontMetrics().horizontalAdvance(text); };
    const TopologyColumns& columns = m_model.getColumns();
    if (column != TopologyColumns::Name) {
        const int minWidth = column == TopologyColumns::Deviation ? measureWidth("+000.0%") + 74
                             : column == TopologyColumns::Cpu     ? measureWidth("000–000") + 4
                                                                  : 0;
        const int headerWidth =
            measureWidth(columns.getTitle(column)) + (column == TopologyColumns::Cpu ? 0 : 24);
        return std::max({minWidth, headerWidth, measureWidth(columns.formatCell({}, column)) + 14});
    }
    const Run& run = columns.getSnapshot().getRun();
    const Index lastThread = run.getThreadCount() - 1;
    if (m_model.isFlat())
        return std::min(300, measureWidth(formatQualifiedName(run, {Level::Thread, lastThread})) + 20);
    int width = 0;
    for (const Level level : {Level::Node, Level::Process, Level::Thread}) {
        const TopologyElement element = m_model.getOrder().getRowElement(run.getAncestor(lastThread, level));
        width = std::max(width, measureWidth(columns.formatCell(element, column)) +
                                    static_cast<int>(element.level) * indentation());
    }
    return std::clamp(width + space::large, 130,
                      13 * fontMetrics().height()); // a long host name must not displace the deviation bars
}

void TopologyView::populateSortMenu(QMenu& menu)
{
    for (int column = 0; column < m_model.columnCount(); ++column) {
        if (isColumnHidden(column))
            continue;
        QAction* action =
            menu.addAction(m_model.getColumns().getTitle(column).replace('&', "&&"), [this, column] {
                const bool wasDescending = column == m_model.getSortColumn()
                                               ? m_model.getSortOrder() == Qt::DescendingOrder
                                               : column == TopologyColumns::Name;
                sortByColumn(column, wasDescending ? Qt::AscendingOrder : Qt::DescendingOrder);
            });
        action->setCheckable(true);
        action->setChecked(column == m_model.getSortColumn());
    }
}

void TopologyView::populateColumnMenu(QMenu& menu)
{
    const TopologyColumns& columns = m_model.getColumns();
    for (int column = TopologyColumns::Deviation; column < columns.getCount(); ++column) {
        if (!columns.isApplicable(column))
            continue;
        const QString key = columns.getKey(column);
        QAction* action = menu.addAction(columns.getTitle(column).replace('&', "&&"));
        action->setCheckable(true);
        action->setChecked(!Preferences().getHiddenColumns().contains(key));
        connect(action, &QAction::toggled, this, [this, key](bool isShown) {
            QStringList hiddenKeys = Preferences().getHiddenColumns();
            hiddenKeys.removeAll(key);
            Preferences().setHiddenColumns(isShown ? hiddenKeys : hiddenKeys << key);
            updateColumns();
        });
    }
}

std::vector<Index> TopologyView::getSelectedThreads() const
{
    std::vector<Index> threads;
    for (const QModelIndex& index : selectionModel()->selectedIndexes()) {
        if (index.column() == TopologyColumns::Name)
            m_model.getOrder().collectThreads(TopologyModel::getElement(index), threads);
    }
    ThreadMask isSelected(m_state.getSnapshot().getRun().getThreadCount());
    for (const Index thread : threads)
        isSelected[thread] = 1;
    threads = getListedThreads();
    std::erase_if(threads, [&](Index thread) { return isSelected[thread] == 0; });
    return threads;
}

std::vector<Index> TopologyView::getListedThreads() const
{
    std::vector<Index> threads;
    m_model.getOrder().collectThreads({}, threads);
    return threads;
}

} // namespace toposcope
