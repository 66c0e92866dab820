#include "ui/charts/chart_view.h"

#include "ui/theme/rich_text.h"

#include <QApplication>
#include <QCheckBox>
#include <QDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QMouseEvent>
#include <QToolTip>

#include <cmath>

namespace toposcope {
namespace {
constexpr double zoomStep = 0.7;
constexpr double panStep = 0.2;
constexpr double wheelNotch = 120;
} // namespace

ChartView::ChartView(ViewState& state, const ChartKind& kind, QWidget* parent)
    : QWidget(parent), m_state(state), m_kind(kind)
{
    setObjectName(kind.key);
    setAccessibleName(QString(kind.label) + " chart");
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(380, 220);
    connect(&state, &ViewState::changed, this, &ChartView::onStateChanged);
}

void ChartView::onStateChanged(ViewState::Changes changes)
{
    if (changes == ViewState::SelectionChanged)
        return update();
    m_chart.reset();
    // A locked color range applies only to the metric for which it was set.
    if (m_options.colorRange && m_state.getSnapshot() &&
        m_state.getSnapshot().column->metric.key != m_colorRangeMetricKey) {
        m_options.colorRange.reset();
        emit optionsChanged();
    }
    const bool valuesChanged =
        changes.testFlag(ViewState::OutliersChanged) && m_kind.options.testFlag(ChartKind::Bins);
    if (changes.testFlag(ViewState::FocusChanged) || valuesChanged)
        resetZoom();
    invalidate();
}

void ChartView::setOptions(const ChartOptions& options)
{
    m_options = options;
    m_colorRangeMetricKey = m_state.getSnapshot() ? m_state.getSnapshot().column->metric.key : QString();
    invalidate();
    emit optionsChanged();
}

std::unique_ptr<Chart> ChartView::cloneChart() const
{
    std::unique_ptr<Chart> chart = m_kind.createChart(m_state.getSnapshot());
    chart->setOptions(m_options);
    return chart;
}

QRectF ChartView::getBoundingBox(TopologyElement element)
{
    return ensureDrawn() ? m_chart->getBoundingBox(element) : QRectF();
}

QRectF ChartView::getPlotArea()
{
    return ensureDrawn() ? m_chart->getPlotArea() : QRectF();
}

void ChartView::invalidate()
{
    m_cachedPixmap = {};
    m_hoverBox = {};
    update();
}

bool ChartView::ensureDrawn()
{
    if (!m_state.getSnapshot())
        return false;
    if (!m_chart)
        m_chart = cloneChart();
    const QSize pixelSize = size() * devicePixelRatio();
    if (m_cachedPixmap.size() != pixelSize) {
        m_cachedPixmap = QPixmap(pixelSize);
        m_cachedPixmap.setDevicePixelRatio(devicePixelRatio());
        QPainter painter(&m_cachedPixmap);
        m_chart->setOptions(m_options);
        m_chart->draw(painter, size(), Colors::fromPalette(palette()), Chart::RenderTarget::Window);
        setAccessibleDescription(m_chart->getMissingDataMessage().isEmpty()
                                     ? m_chart->getTitle()
                                     : m_chart->getMissingDataMessage());
    }
    return !m_chart->getPlotArea().isEmpty();
}

void ChartView::paintEvent(QPaintEvent* /*event*/)
{
    const bool hasPlot = ensureDrawn();
    QPainter painter(this);
    const Canvas canvas(painter, Colors::fromPalette(palette()));
    if (m_cachedPixmap.isNull())
        canvas.fillRect(rect(), canvas.getColors().background);
    painter.drawPixmap(0, 0, m_cachedPixmap);
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setPen(canvas.getColors().accent);
        painter.drawRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5));
    }
    if (!hasPlot)
        return;
    QColor overlayColor = canvas.getColors().text;
    overlayColor.setAlphaF(0.14F);
    canvas.fillRect(m_dragStart ? getDragBox() : m_hoverBox, overlayColor);
    if (const QRectF selectionBox = m_chart->getBoundingBox(m_state.getSelection()); !selectionBox.isNull())
        canvas.drawOutline(selectionBox.adjusted(-1, -2, 1, 1));
}

void ChartView::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        invalidate();
    QWidget::changeEvent(event);
}

void ChartView::mousePressEvent(QMouseEvent* event)
{
    // Markers extend slightly beyond the plot area and must be clickable.
    if (event->button() == Qt::LeftButton && ensureDrawn() &&
        getPlotArea().adjusted(-4, -8, 4, 4).contains(event->position()))
        m_dragStart = m_dragEnd = event->position();
}

void ChartView::mouseMoveEvent(QMouseEvent* event)
{
    m_dragEnd = event->position();
    if (!m_dragStart)
        updateHover(*event);
    update();
}

void ChartView::updateHover(const QMouseEvent& event)
{
    const HitResult hit =
        getPlotArea().contains(event.position()) ? m_chart->hitTest(event.position()) : HitResult();
    m_hoverBox = hit.box;
    setCursor(hit.tooltip.isEmpty() ? Qt::ArrowCursor : Qt::PointingHandCursor);
    QToolTip::showText(event.globalPosition().toPoint(),
                       hit.tooltip.isEmpty() ? QString() : rich::formatTooltip(hit.tooltip), this);
}

void ChartView::mouseReleaseEvent(QMouseEvent* event)
{
    const std::optional<QPointF> start = std::exchange(m_dragStart, {});
    update();
    if (start && ensureDrawn())
        handleClickOrDrag(*start, event->position());
}

void ChartView::handleClickOrDrag(QPointF from, QPointF to)
{
    const bool isClick = (to - from).manhattanLength() < QApplication::startDragDistance();
    if (const std::optional<ThreadSelection> selection =
            m_chart->selectThreadsInRange(from, isClick ? from : to))
        return selection->threads.empty()
                   ? m_state.clearFilterAndFocus()
                   : m_state.filterToThreads(selection->threads, selection->description);
    if (!isClick) {
        const Zoom currentZoom = m_options.zoom;
        const auto toAxisFraction = [&](QPointF point) {
            return currentZoom.from + m_chart->getZoomFraction(point) * currentZoom.size();
        };
        return setZoom({std::min(toAxisFraction(from), toAxisFraction(to)),
                        std::max(toAxisFraction(from), toAxisFraction(to))});
    }
    const HitResult hit = m_chart->hitTest(from);
    if (hit.thread)
        m_state.selectElement({Level::Thread, *hit.thread});
    else if (hit.run)
        m_state.setRun(*hit.run);
}

void ChartView::leaveEvent(QEvent* /*event*/)
{
    m_hoverBox = {};
    update();
}

void ChartView::wheelEvent(QWheelEvent* event)
{
    if (!ensureDrawn())
        return;
    const QPointF notches = QPointF(event->angleDelta()) / wheelNotch;
    if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(notches.x()) > std::abs(notches.y()))
        panView(-panStep * (notches.x() + notches.y()));
    else
        zoomAround(m_chart->getZoomFraction(event->position()), std::pow(zoomStep, notches.y()));
}

void ChartView::keyPressEvent(QKeyEvent* event)
{
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return zoomBy(zoomStep);
    case Qt::Key_Minus:
        return zoomBy(1 / zoomStep);
    case Qt::Key_0:
    case Qt::Key_Home:
        return resetZoom();
    case Qt::Key_Left:
    case Qt::Key_Up:
        return panView(-panStep);
    case Qt::Key_Right:
    case Qt::Key_Down:
        return panView(panStep);
    default:
        QWidget::keyPressEvent(event);
    }
}

QRectF ChartView::getDragBox() const
{
    const QRectF& area = m_chart->getPlotArea();
    const QRectF drag = QRectF(m_dragStart.value_or(m_dragEnd), m_dragEnd).normalized();
    return area & (m_chart->getZoomOrientation() == Qt::Horizontal
                       ? QRectF(drag.left(), area.top(), drag.width(), area.height())
                       : QRectF(area.left(), drag.top(), area.width(), drag.height()));
}

void ChartView::zoomAround(double fraction, double factor)
{
    if (!ensureDrawn())
        return;
    const Zoom currentZoom = m_options.zoom;
    const double size = std::max(currentZoom.size() * factor, m_chart->getMinZoomSize());
    const double from = currentZoom.from + fraction * (currentZoom.size() - size);
    setZoom({from, from + size});
}

void ChartView::panView(double viewFraction)
{
    const Zoom currentZoom = m_options.zoom;
    setZoom({currentZoom.from + viewFraction * currentZoom.size(),
             currentZoom.to + viewFraction * currentZoom.size()});
}

void ChartView::setZoom(Zoom zoom)
{
    const double size = std::clamp(zoom.size(), m_chart ? m_chart->getMinZoomSize() : 0, 1.0);
    const double from = std::clamp(zoom.from, 0.0, 1 - size);
    ChartOptions options = m_options;
    options.zoom = size > 0.999 ? Zoom() : Zoom{from, from + size};
    if (options.zoom != m_options.zoom)
        setOptions(options);
}

ColorRangeButton::ColorRangeButton(ChartView& view, QWidget* parent)
    : QToolButton(parent), m_view(view), m_form(new QDialog(this, Qt::Popup)),
      m_lockCheckBox(new QCheckBox("&Lock for all runs")), m_minEdit(new QLineEdit), m_maxEdit(new QLineEdit)
{
    setObjectName("colourRange");
    setToolTip("Set the ends of the colours, so that one colour is one value in every run");
    m_minEdit->setObjectName("lowestColour");
    m_maxEdit->setObjectName("highestColour");
    auto* layout = new QFormLayout(m_form);
    layout->addRow(m_lockCheckBox);
    layout->addRow("&From", m_minEdit);
    layout->addRow("&To", m_maxEdit);

    connect(this, &QToolButton::clicked, this, &ColorRangeButton::openForm);
    connect(m_lockCheckBox, &QCheckBox::clicked, this, [this](bool isLocked) {
        applyRange(isLocked ? m_view.getColorRange() : std::nullopt);
        showRange();
    });
    for (QLineEdit* field : {m_minEdit, m_maxEdit})
        connect(field, &QLineEdit::textEdited, this, &ColorRangeButton::applyEditedRange);
    const auto updateButtonText = [this] {
        setText(m_view.getOptions().colorRange ? "Colours: locked" : "Colours: automatic");
    };
    connect(&view, &ChartView::optionsChanged, this, updateButtonText);
    updateButtonText();
}

void ColorRangeButton::openForm()
{
    showRange();
    m_form->adjustSize();
    m_form->move(mapToGlobal(QPoint(width() - m_form->width(), height())));
    m_form->show();
    m_lockCheckBox->setFocus();
}

void ColorRangeButton::showRange()
{
    const ValueRange range = m_view.getColorRange().value_or(ValueRange());
    m_lockCheckBox->setChecked(m_view.getOptions().colorRange.has_value());
    m_minEdit->setText(QString::number(range.min));
    m_maxEdit->setText(QString::number(range.max));
}

/// Ignores input that is not yet a valid range while the user types.
void ColorRangeButton::applyEditedRange()
{
    if (const std::optional<ValueRange> range = ValueRange::parse(m_minEdit->text(), m_maxEdit->text())) {
        m_lockCheckBox->setChecked(true);
        applyRange(range);
    }
}

void ColorRangeButton::applyRange(std::optional<ValueRange> range)
{
    ChartOptions options = m_view.getOptions();
    options.colorRange = range;
    m_view.setOptions(options);
}

} // namespace toposcope
