#include "ui/views/view.h"

#include "ui/charts/chart_view.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QSpinBox>
#include <QStandardItemModel>
#include <QToolButton>

namespace toposcope {
namespace {
constexpr ViewState::Changes allChanges = ~ViewState::Changes();
}

View::View(ViewState& state) : m_state(state), m_controls(new QWidget), m_pendingChanges(allChanges)
{
    createMarginlessLayout<QHBoxLayout>(m_controls, space::tight);
}

void View::addControl(QWidget* control)
{
    m_controls->layout()->addWidget(control);
}

void View::showEvent(QShowEvent* /*event*/)
{
    applyPendingChanges();
}

void View::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange) {
        addPendingChanges(allChanges & ~ViewState::Changes(ViewState::ReportChanged));
        applyPendingChanges();
    }
    QWidget::changeEvent(event);
}

void View::applyPendingChanges()
{
    if (isVisible() && m_pendingChanges)
        refresh(std::exchange(m_pendingChanges, {}));
}

namespace {

template <typename Value>
void setOption(ChartView& chart, Value ChartOptions::* option, Value value)
{
    ChartOptions options = chart.getOptions();
    options.*option = value;
    chart.setOptions(options);
}

} // namespace

ChartPanel::ChartPanel(ViewState& state, const ChartKind& kind)
    : View(state), m_chart(new ChartView(state, kind))
{
    createMarginlessLayout<QVBoxLayout>(this)->addWidget(m_chart);
    setFocusProxy(m_chart);
    if (kind.options.testFlag(ChartKind::Bins)) {
        addBinCountControl();
        addToggle("Log Counts", &ChartOptions::useLogScale);
    }
    if (kind.options.testFlag(ChartKind::ValueOrder))
        addOrderControl({ThreadOrder::Report, ThreadOrder::HighestFirst, ThreadOrder::Cpu});
    else if (kind.options.testFlag(ChartKind::CpuOrder))
        addOrderControl({ThreadOrder::Report, ThreadOrder::Cpu});
    if (kind.options.testFlag(ChartKind::ColorRange))
        addControl(new ColorRangeButton(*m_chart));
    addResetZoomButton();
}

void ChartPanel::addBinCountControl()
{
    auto* binSpinBox = new QSpinBox;
    binSpinBox->setRange(0, ChartOptions::maxBinCount);
    binSpinBox->setSingleStep(10);
    binSpinBox->setPrefix("Bins: ≤ ");
    binSpinBox->setSpecialValueText("Bins: auto");
    binSpinBox->setAccessibleName("Number of bins");
    binSpinBox->setToolTip("The most bins to use. Their width is always a round number.");
    connect(binSpinBox, &QSpinBox::valueChanged, this,
            [this](int count) { setOption(*m_chart, &ChartOptions::binCount, count); });
    addControl(binSpinBox);
}

void ChartPanel::addOrderControl(const QList<ThreadOrder>& orders)
{
    const QStringList labels = {"Report's order", "Highest first", "By CPU"};
    m_orderComboBox = new QComboBox;
    m_orderComboBox->setObjectName("order");
    m_orderComboBox->setAccessibleName("Order of the threads");
    for (const ThreadOrder order : orders)
        m_orderComboBox->addItem(labels[static_cast<int>(order)]);
    connect(m_orderComboBox, &QComboBox::currentIndexChanged, this,
            [this, orders](int index) { setOption(*m_chart, &ChartOptions::order, orders[index]); });
    addControl(m_orderComboBox);
}

void ChartPanel::refresh(ViewState::Changes changes)
{
    if (!m_orderComboBox || !changes.testFlag(ViewState::RunChanged))
        return;
    const int cpuOrderIndex = m_orderComboBox->count() - 1;
    const bool hasCpuData = getState().getSnapshot().getRun().placement.isKnown();
    qobject_cast<QStandardItemModel*>(m_orderComboBox->model())->item(cpuOrderIndex)->setEnabled(hasCpuData);
    m_orderComboBox->setVisible(hasCpuData || cpuOrderIndex > 1);
    if (!hasCpuData && m_orderComboBox->currentIndex() == cpuOrderIndex)
        m_orderComboBox->setCurrentIndex(0);
}

void ChartPanel::addToggle(const QString& text, bool ChartOptions::* option)
{
    auto* button = new QToolButton;
    button->setObjectName(text);
    button->setText(text);
    button->setCheckable(true);
    connect(button, &QToolButton::toggled, this,
            [this, option](bool isChecked) { setOption(*m_chart, option, isChecked); });
    addControl(button);
}

void ChartPanel::addResetZoomButton()
{
    QToolButton* button = createIconButton("zoom-out", "Reset Zoom");
    button->setToolTip("<p><b>Reset Zoom (0)</b><br>Zoom with the wheel, or with + and −. Move with Shift "
                       "and the wheel, or with the arrow keys.</p>");
    button->setEnabled(false);
    button->setFocusPolicy(Qt::NoFocus);
    connect(button, &QToolButton::clicked, m_chart, &ChartView::resetZoom);
    connect(m_chart, &ChartView::optionsChanged, button,
            [this, button] { button->setEnabled(m_chart->getOptions().zoom != Zoom()); });
    addControl(button);
}

} // namespace toposcope
