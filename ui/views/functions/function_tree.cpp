#include "ui/views/functions/function_tree.h"

#include "core/analysis/functions/frame_search.h"
#include "core/report/messages/function_text.h"
#include "ui/models/function_model.h"
#include "ui/views/widgets.h"

#include <QClipboard>
#include <QContextMenuEvent>
#include <QGuiApplication>
#include <QHeaderView>
#include <QMenu>

namespace toposcope {

FunctionTree::FunctionTree(ViewState& state) : m_state(state)
{
    setAccessibleName("Functions and loops");
    setFrameShape(NoFrame);
    setUniformRowHeights(true);
    setIndentation(14);
    setExpandsOnDoubleClick(false);
    setMinimumWidth(260);
    setModel(&m_model);
    setItemDelegate(new FunctionDelegate(m_model, this));
    header()->setStretchLastSection(false);
    header()->setResizeContentsPrecision(40);
    header()->setSortIndicator(FunctionModel::Imbalance, Qt::DescendingOrder);
    setSortingEnabled(true);
    connect(header(), &QHeaderView::sortIndicatorChanged, this, &FunctionTree::fitColumns);
    connect(this, &QTreeView::clicked, this, &FunctionTree::activateRow);
}

void FunctionTree::setSnapshot(const ViewSnapshot& snapshot)
{
    m_model.setSnapshot(snapshot);
    setFirstColumnSpanned(0, {}, m_model.getWaitingIndex().isValid());
    // Expand the function with the most expensive loop, regardless of its rank.
    const FunctionStatistics& statistics = *m_model.getStatistics();
    const std::vector<Index> loops = rankLoops(*statistics.profile, statistics.balances);
    if (!loops.empty())
        expand(m_model.findIndex(statistics.getFrame(loops.front()).enclosingFunction));
    fitColumns();
}

void FunctionTree::setFilter(const QString& text)
{
    const Index current = getCurrentFrameId();
    m_model.setFilter(text);
    setFirstColumnSpanned(0, {}, m_model.getWaitingIndex().isValid());
    if (!text.trimmed().isEmpty())
        expand(m_model.getWaitingIndex());
    revealFrame(current);
    emit currentFrameChanged();
}

bool FunctionTree::revealFrame(Index frameId)
{
    const QModelIndex index = m_model.findIndex(frameId);
    if (!index.isValid())
        return false;
    for (QModelIndex ancestor = index; ancestor.isValid(); ancestor = ancestor.parent())
        expand(ancestor);
    setCurrentIndex(index);
    scrollTo(index.parent().isValid() ? index.parent() : index);
    scrollTo(index);
    return true;
}

void FunctionTree::activateRow(const QModelIndex& index)
{
    const Index frameId = m_model.getFrameId(index);
    if (frameId == noIndex)
        return setExpanded(m_model.getWaitingIndex(), !isExpanded(m_model.getWaitingIndex()));
    m_state.setMetric(createFrameKey(*m_model.getStatistics()->profile, frameId));
}

void FunctionTree::copyName() const
{
    if (getCurrentFrameId() != noIndex)
        QGuiApplication::clipboard()->setText(
            formatFullFrameName(*m_model.getStatistics()->profile, getCurrentFrameId()));
}

void FunctionTree::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QTreeView::currentChanged(current, previous);
    emit currentFrameChanged();
}

void FunctionTree::keyPressEvent(QKeyEvent* event)
{
    if (event->matches(QKeySequence::Copy))
        copyName();
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        activateRow(currentIndex());
    else
        QTreeView::keyPressEvent(event);
}

void FunctionTree::contextMenuEvent(QContextMenuEvent* event)
{
    if (event->reason() == QContextMenuEvent::Mouse)
        setCurrentIndex(indexAt(event->pos()));
    if (getCurrentFrameId() == noIndex)
        return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setToolTipsVisible(true);
    menu->addAction("Use as &Metric", this, [this] { activateRow(currentIndex()); });
    menu->addAction("&Copy Whole Name", this, [this] { copyName(); });
    if (const Frame& frame = m_model.getStatistics()->getFrame(getCurrentFrameId()); !frame.isLoop())
        addWaitingAction(*menu, frame);
    menu->popup(event->globalPos());
}

void FunctionTree::addWaitingAction(QMenu& menu, const Frame& function)
{
    QStringList functions = m_state.getLatestRequest().options.waitingPatterns;
    const bool isUserDefined = functions.removeAll(function.name) > 0;
    if (!isUserDefined)
        functions << function.name;
    menu.addSeparator();
    QAction* action = menu.addAction("Count as &Waiting", this,
                                     [this, functions] { m_state.setWaitingPatterns(functions); });
    action->setToolTip("For a function in which the program spins until other threads are done");
    action->setCheckable(true);
    action->setChecked(isWaiting(function.activity));
    action->setEnabled(isUserDefined || !isWaiting(function.activity));
}

void FunctionTree::resizeEvent(QResizeEvent* event)
{
    QTreeView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        fitColumns();
}

/// Gives the name column the remaining width. If that is too narrow, the last columns scroll out of view.
void FunctionTree::fitColumns()
{
    const int em = fontMetrics().height();
    int availableWidth = viewport()->width();
    for (int column = FunctionModel::Imbalance; column < FunctionModel::FieldCount; ++column) {
        const int preferredWidth = std::max(measureHeaderWidth(*header(), column), sizeHintForColumn(column));
        setColumnWidth(column,
                       column == FunctionModel::Sparkline ? 64 + 2 * 4 : std::min(preferredWidth, 12 * em));
    }
    for (int column = FunctionModel::Imbalance;
         column < FunctionModel::FieldCount &&
         (column <= FunctionModel::Sparkline || availableWidth - columnWidth(column) >= 10 * em);
         ++column)
        availableWidth -= columnWidth(column);
    setColumnWidth(FunctionModel::Name, std::max(availableWidth, 6 * em));
}

} // namespace toposcope
