#include "ui/window/report_view.h"

#include "ui/state/preferences.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/findings/evidence_navigation.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QEvent>
#include <QSplitter>

namespace toposcope {
namespace {

QSplitter* createSplitter(Qt::Orientation orientation, const QString& name, QWidget* first, QWidget* second)
{
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setChildrenCollapsible(false);
    return splitter;
}

} // namespace

ReportView::ReportView(ViewState& state, QWidget* parent)
    : QWidget(parent), m_state(state), m_summary(new SummaryPanel(state)), m_warnings(new NoticeList),
      m_tree(new TreePanel(state)), m_views(new ViewTabs(state)), m_details(new DetailsTabs(state)),
      m_verticalSplitter(createSplitter(Qt::Vertical, "rows", m_views, m_details)),
      m_horizontalSplitter(createSplitter(Qt::Horizontal, "columns", m_tree, m_verticalSplitter)),
      m_detailsLayout(Preferences().getLayout("rows"))
{
    m_horizontalSplitter->setSizes({3500, 6500}); // sizes larger than the window act as proportions
    m_horizontalSplitter->restoreState(Preferences().getLayout("columns"));
    auto* layout = createMarginlessLayout<QVBoxLayout>(this);
    layout->addWidget(m_summary);
    layout->addWidget(m_warnings);
    m_warnings->layout()->setContentsMargins(space::large, space::tight, space::large, space::tight);
    m_warnings->hide();
    layout->addWidget(m_horizontalSplitter, 1);
    setFocusProxy(m_tree);

    connectSummaryPanel(state);
    for (Pane* pane : getPanes())
        connect(pane, &Pane::maximizeToggled, this,
                [this, pane] { maximizePane(m_maximizedPane ? nullptr : pane); });
    connect(&m_tree->getView(), &TopologyView::explanationRequested, this, [this] {
        maximizePane(nullptr);
        m_details->showTab(DetailsTabs::Selection);
    });
    connect(&state, &ViewState::viewChanged, this, [this] {
        if (m_maximizedPane == m_details) // a finding card switched to its evidence view
            maximizePane(nullptr);
    });
    connect(m_details, &DetailsTabs::tabChanged, this, &ReportView::distributeHeight);
    connect(&m_details->getFindingsPanel(), &FindingsPanel::heightChanged, this,
            &ReportView::distributeHeight);
    connect(m_verticalSplitter, &QSplitter::splitterMoved, this, [this] {
        if (m_details->getCurrentTab() == DetailsTabs::Findings)
            m_findingsHeight = m_details->height();
        else
            m_detailsLayout = m_verticalSplitter->saveState();
    });
    m_verticalSplitter->installEventFilter(this);
}

void ReportView::connectSummaryPanel(ViewState& state)
{
    connect(m_summary, &SummaryPanel::partClicked, this, [this, &state](TimeComponent part) {
        showEvidence(state, part);
        if (!state.getSnapshot().comparison)
            m_details->showTab(DetailsTabs::Findings);
        m_details->getFindingsPanel().expandFinding(part);
    });
    connect(m_summary, &SummaryPanel::keyMetricClicked, this,
            [this] { m_details->showTab(DetailsTabs::Statistics); });
    const auto showAllNotices = [this] {
        maximizePane(nullptr);
        m_details->showTab(DetailsTabs::RunInfo);
    };
    connect(m_summary, &SummaryPanel::notesClicked, this, showAllNotices);
    connect(m_warnings, &NoticeList::moreClicked, this, showAllNotices);
    connect(&state, &ViewState::changed, this, [this](ViewState::Changes changes) {
        if (changes.testFlag(ViewState::RunChanged))
            updateWarnings();
    });
}

void ReportView::updateWarnings()
{
    const Diagnostics warnings =
        m_maximizedPane ? selectWarnings(collectDiagnostics(m_state.getSnapshot())) : Diagnostics();
    m_warnings->setNotices(warnings);
    m_warnings->setVisible(!warnings.empty());
}

void ReportView::maximizePane(Pane* pane)
{
    if (std::exchange(m_maximizedPane, pane) == pane)
        return;
    m_summary->setVisible(!pane);
    updateWarnings();
    m_verticalSplitter->setVisible(pane != m_tree);
    for (Pane* otherPane : getPanes()) {
        otherPane->setVisible(!pane || otherPane == pane);
        otherPane->setMaximized(otherPane == pane);
    }
    if (pane)
        pane->setFocus();
    distributeHeight();
}

void ReportView::toggleMaximizedPane()
{
    const QList<Pane*> allPanes = getPanes();
    const auto focused = std::ranges::find_if(
        allPanes, [this](const Pane* pane) { return pane->isAncestorOf(window()->focusWidget()); });
    maximizePane(m_maximizedPane ? nullptr : focused == allPanes.end() ? m_views : *focused);
}

void ReportView::activatePane(Pane& pane)
{
    if (m_maximizedPane)
        maximizePane(&pane);
    pane.setFocus();
}

void ReportView::focusNextPane()
{
    const QWidget* focused = window()->focusWidget();
    window()->setAttribute(Qt::WA_KeyboardFocusChange);
    activatePane(*getPanes().at(m_tree->isAncestorOf(focused) ? 1 : m_views->isAncestorOf(focused) ? 2 : 0));
}

bool ReportView::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        distributeHeight();
    return false;
}

void ReportView::distributeHeight()
{
    if (m_maximizedPane)
        return;
    if (m_details->getCurrentTab() != DetailsTabs::Findings) {
        if (!m_verticalSplitter->restoreState(m_detailsLayout))
            m_verticalSplitter->setSizes({4500, 5500});
        return;
    }
    const int availableHeight = m_verticalSplitter->height() - m_verticalSplitter->handleWidth();
    const int headerHeight = getPaneHeaderHeight(fontMetrics());
    const bool hasExpandedCard =
        std::ranges::any_of(m_details->getFindingsPanel().getCards(), &FindingCard::isExpanded);
    const int maxFindingsHeight = availableHeight * (hasExpandedCard ? 42 : 36) / 100 - headerHeight;
    const int height =
        m_findingsHeight > 0
            ? m_findingsHeight
            : headerHeight + std::min(maxFindingsHeight, m_details->getFindingsPanel().computePreferredHeight(
                                                             maxFindingsHeight));
    m_verticalSplitter->setSizes({availableHeight - height, height});
}

void ReportView::saveLayout() const
{
    Preferences preferences;
    if (!m_maximizedPane)
        preferences.setLayout("columns", m_horizontalSplitter->saveState());
    if (!m_detailsLayout.isEmpty())
        preferences.setLayout("rows", m_detailsLayout);
}

} // namespace toposcope
