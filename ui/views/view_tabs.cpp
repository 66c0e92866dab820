#include "ui/views/view_tabs.h"

#include "ui/theme/icons.h"
#include "ui/theme/rich_text.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/functions/functions_view.h"
#include "ui/views/scaling_view.h"
#include "ui/views/view.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QEvent>
#include <QStackedLayout>
#include <QTabBar>

#include <array>

namespace toposcope {
namespace {

View* createChartPanel(ViewState& state, const ViewKind& kind)
{
    return new ChartPanel(state, kind);
}

template <typename Widget>
View* createWidgetView(ViewState& state, const ViewKind& /*kind*/)
{
    return new Widget(state);
}

} // namespace

QString ViewKind::getMissingDataMessage(const ViewSnapshot& snapshot) const
{
    return checkData ? checkData(snapshot) : createChart(snapshot)->getMissingDataMessage();
}

std::span<const ViewKind> getViewKinds()
{
    static const std::array kinds = {
        ViewKind{*findChartKind("histogram"), createChartPanel},
        ViewKind{*findChartKind("threads"), createChartPanel},
        ViewKind{*findChartKind("map"), createChartPanel},
        ViewKind{*findChartKind("code"), createWidgetView<FunctionsView>,
                 FunctionsView::getMissingDataMessage},
        ViewKind{*findChartKind("machine"), createChartPanel},
        ViewKind{*findChartKind("timeline"), createChartPanel},
        ViewKind{*findChartKind("runs"), createWidgetView<ScalingView>, ScalingView::getMissingDataMessage},
    };
    return kinds;
}

const ViewKind* findViewKind(const QString& key)
{
    return findKindByKey(getViewKinds(), key);
}

ViewTabs::ViewTabs(ViewState& state)
    : Pane("Views"), m_state(state), m_tabs(addTabBar()), m_pages(new QStackedLayout),
      m_emptyText(createPlainLabel("missingData", QPalette::PlaceholderText)), m_emptyPage(createEmptyPage()),
      m_views(getViewKinds().size())
{
    for (const ViewKind& kind : getViewKinds())
        m_tabs->addTab(kind.label);
    setMinimumHeight(300); // the minimum chart height plus two lines of text
    getHeaderLayout().addStretch();
    getBodyLayout().addLayout(m_pages, 1);
    m_pages->addWidget(m_emptyPage);

    connect(m_tabs, &QTabBar::currentChanged, this,
            [this](int tab) { m_state.showView(getViewKinds()[static_cast<std::size_t>(tab)].key); });
    connect(&state, &ViewState::viewChanged, this, &ViewTabs::showCurrentView);
    connect(&state, &ViewState::changed, this, &ViewTabs::onStateChanged);
}

QWidget* ViewTabs::createEmptyPage()
{
    QLabel* heading = createPlainLabel({}, QPalette::WindowText, TextStyle::Title);
    heading->setText("No data for this view");
    auto* page = new QWidget;
    auto* layout = createMarginlessLayout<QVBoxLayout>(page, space::small);
    layout->setContentsMargins(4 * space::wide, 0, 4 * space::wide, 0);
    layout->addStretch();
    layout->addWidget(new IconLabel(space::wide, loadIcon("info", &Colors::mutedText)), 0, Qt::AlignHCenter);
    for (QLabel* label : {heading, m_emptyText}) {
        label->setAlignment(Qt::AlignCenter);
        layout->addWidget(label);
    }
    layout->addStretch();
    return page;
}

ChartView* ViewTabs::findChartView() const
{
    const QWidget* page = m_pages->currentWidget();
    for (ChartView* chart : page->findChildren<ChartView*>()) {
        if (chart->isVisibleTo(page))
            return chart;
    }
    return nullptr;
}

const ChartKind& ViewTabs::getChartKind() const
{
    const ChartKind* kind =
        findChartView() ? &findChartView()->getKind() : findChartKind(m_state.getViewKey());
    return kind ? *kind : getChartKinds().front();
}

std::unique_ptr<Chart> ViewTabs::cloneChart() const
{
    return findChartView() ? findChartView()->cloneChart()
                           : getChartKind().createChart(m_state.getSnapshot());
}

void ViewTabs::onStateChanged(ViewState::Changes changes)
{
    for (View* view : m_views) {
        if (view)
            view->addPendingChanges(changes);
    }
    if (changes.testFlag(ViewState::RunChanged)) {
        m_missingDataMessages.clear();
        for (const ViewKind& kind : getViewKinds())
            m_missingDataMessages << kind.getMissingDataMessage(m_state.getSnapshot());
        dimEmptyViews();
        selectInitialView(changes);
        showCurrentView();
    }
    if (auto* view = qobject_cast<View*>(m_pages->currentWidget()))
        view->applyPendingChanges();
}

void ViewTabs::dimEmptyViews()
{
    for (int tab = 0; tab < m_missingDataMessages.size(); ++tab) {
        const QString& missingDataMessage = m_missingDataMessages[tab];
        m_tabs->setTabToolTip(tab, missingDataMessage.isEmpty() ? QString("Ctrl+%1").arg(tab + 1)
                                                                : rich::formatTooltip({missingDataMessage}));
        m_tabs->setTabTextColor(tab, missingDataMessage.isEmpty() ? QColor()
                                                                  : Colors::fromPalette(palette()).normal);
    }
}

void ViewTabs::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        dimEmptyViews();
    Pane::changeEvent(event);
}

void ViewTabs::selectInitialView(ViewState::Changes changes)
{
    const ViewSnapshot& snapshot = m_state.getSnapshot();
    const bool startsComparing = snapshot.comparison && !m_wasComparing;
    m_wasComparing = snapshot.comparison != nullptr;
    const bool isNewReport = changes.testFlag(ViewState::ReportChanged);
    if (startsComparing || (isNewReport && snapshot.study))
        m_state.showView("runs");
    else if (!m_missingDataMessages[m_tabs->currentIndex()].isEmpty() &&
             (isNewReport || m_state.getViewKey() == u"runs"))
        m_state.showView("histogram");
}

void ViewTabs::showCurrentView()
{
    const ViewKind* kind = findViewKind(m_state.getViewKey());
    if (!kind || m_missingDataMessages.isEmpty())
        return;
    const int tab = static_cast<int>(kind - getViewKinds().data());
    m_tabs->setCurrentIndex(tab);
    m_emptyText->setText(m_missingDataMessages[tab]);
    QWidget* page =
        m_missingDataMessages[tab].isEmpty() ? static_cast<QWidget*>(&getOrCreateView(tab)) : m_emptyPage;
    m_pages->setCurrentWidget(page);
    setFocusProxy(page == m_emptyPage ? m_tabs : page);
    for (const View* view : m_views) {
        if (view)
            view->getControls()->setVisible(view == page);
    }
}

View& ViewTabs::getOrCreateView(int tab)
{
    const auto index = static_cast<std::size_t>(tab);
    if (!m_views[index]) {
        m_views[index] = getViewKinds()[index].createView(m_state, getViewKinds()[index]);
        getHeaderLayout().addWidget(m_views[index]->getControls());
        m_pages->addWidget(m_views[index]);
    }
    return *m_views[index];
}

} // namespace toposcope
