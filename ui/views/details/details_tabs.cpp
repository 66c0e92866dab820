#include "ui/views/details/details_tabs.h"

#include "ui/state/view_snapshot.h"
#include "ui/views/details/selection_panel.h"
#include "ui/views/details/text_panels.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QStackedLayout>
#include <QTabBar>

namespace toposcope {

DetailsTabs::DetailsTabs(ViewState& state)
    : Pane("Details"), m_state(state), m_tabs(addTabBar()),
      m_runLabel(new ElidedLabel("subject", &Colors::mutedText, TextStyle::Body, Qt::ElideMiddle)),
      m_stack(new QStackedLayout), m_findings(new FindingsPanel(state))
{
    for (int tab = 0; tab < Changes; ++tab)
        m_tabs->addTab(getTabLabel(static_cast<Tab>(tab)));
    m_tabs->setTabToolTip(Selection, "Why the selected thread, process or node differs from its peers");
    m_tabs->setTabToolTip(RunInfo, "How the run was launched, measured and read");
    getHeaderLayout().addStretch();
    getHeaderLayout().addWidget(m_runLabel);
    getBodyLayout().addLayout(m_stack, 1);
    showCurrentPage();
    connect(m_tabs, &QTabBar::currentChanged, this, &DetailsTabs::showCurrentPage);
    connect(&state, &ViewState::changed, this, &DetailsTabs::onStateChanged);
}

QString DetailsTabs::getTabLabel(Tab tab)
{
    return QStringList{"Findings", "Selection", "Statistics", "About the Run", "Changes"}.at(tab);
}

DetailsTabs::Tab DetailsTabs::getCurrentTab() const
{
    return static_cast<Tab>(m_tabs->currentIndex());
}

void DetailsTabs::showTab(Tab tab)
{
    m_tabs->setCurrentIndex(tab);
}

QWidget* DetailsTabs::createPage(Tab tab)
{
    switch (tab) {
    case Selection:
        return new SelectionPanel(m_state);
    case Statistics:
        return new StatisticsPanel(m_state);
    case RunInfo:
        return new SettingsPanel(m_state);
    case Changes:
        return new ChangesPanel(m_state);
    default:
        return m_findings;
    }
}

void DetailsTabs::showCurrentPage()
{
    QWidget*& page = m_pages.at(getCurrentTab());
    if (!page)
        m_stack->addWidget(page = createPage(getCurrentTab()));
    m_stack->setCurrentWidget(page);
    setFocusProxy(page);
    emit tabChanged();
}

void DetailsTabs::onStateChanged(ViewState::Changes changes)
{
    if (!changes.testFlag(ViewState::OutliersChanged))
        return;
    const ViewSnapshot& snapshot = m_state.getSnapshot();
    const std::size_t findingCount = snapshot.analysis->findings.size();
    m_tabs->setTabText(Findings, getTabLabel(Findings) +
                                     (findingCount == 0 ? QString() : QString(" (%1)").arg(findingCount)));
    m_runLabel->setText(snapshot.study ? "Run: " + getRunLabel(snapshot) : QString());
    const bool startsComparing = snapshot.comparison && m_tabs->count() <= Changes;
    if (startsComparing)
        m_tabs->addTab(getTabLabel(Changes));
    if (startsComparing || changes.testFlag(ViewState::ReportChanged) || getCurrentTab() == Changes)
        showTab(snapshot.comparison ? Changes : Findings);
    if (!snapshot.comparison)
        m_tabs->removeTab(Changes);
}

} // namespace toposcope
