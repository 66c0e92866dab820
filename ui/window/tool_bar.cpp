#include "ui/window/tool_bar.h"

#include "core/report/messages/study_text.h"
#include "ui/theme/icons.h"
#include "ui/theme/rich_text.h"
#include "ui/views/widgets.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QMenu>
#include <QStylePainter>
#include <QTimer>
#include <QToolButton>

namespace toposcope {

FilterBox::FilterBox(ViewState& state)
{
    setObjectName("filter");
    setAccessibleName("Filter");
    setPlaceholderText("Filter: rank 3, time > 50");
    setToolTip("<p><b>Filter (Ctrl+F)</b><br>All terms must match: a part of a host name, a PID or TID, "
               "<i>rank 0-7</i>, <i>node cn1</i>, <i>cpu 8-15</i>, <i>socket 1</i>, <i>main</i>, "
               "<i>helper</i>, or a condition such as "
               "<i>useful &gt; 20</i> or <i>mpi &lt; 5</i>.</p>");
    setClearButtonEnabled(true);
    addAction(loadIcon("search", &Colors::mutedText), LeadingPosition);

    auto* debounceTimer = new QTimer(this);
    debounceTimer->setSingleShot(true);
    debounceTimer->setInterval(120);
    const auto applyFilter = [this, &state] { state.setFilterText(text()); };
    connect(this, &QLineEdit::textChanged, debounceTimer, qOverload<>(&QTimer::start));
    connect(this, &QLineEdit::returnPressed, this, applyFilter);
    connect(debounceTimer, &QTimer::timeout, this, applyFilter);
    connect(&state, &ViewState::changed, this, [this, &state](ViewState::Changes changes) {
        if (changes.testFlag(ViewState::FilterChanged) && text() != state.getFilterText())
            setText(state.getFilterText());
    });
}

namespace {

/// A combo box that fits its text up to a maximum width and elides it when narrower. The popup shows the full
/// texts.
class ElidingComboBox final : public QComboBox {
public:
    ElidingComboBox()
    {
        setSizeAdjustPolicy(AdjustToContents);
        setMaxVisibleItems(24);
        setMinimumWidth(7 * fontMetrics().height() - space::small);
        setMaximumWidth(14 * fontMetrics().height());
    }

    void showPopup() override
    {
        view()->setMinimumWidth(std::min(600, view()->sizeHintForColumn(0) + space::wide));
        QComboBox::showPopup();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QStyleOptionComboBox option;
        initStyleOption(&option);
        const QRect field =
            style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
        option.currentText = fontMetrics().elidedText(option.currentText, Qt::ElideMiddle, field.width() - 2);
        QStylePainter painter(this);
        painter.drawComplexControl(QStyle::CC_ComboBox, option);
        painter.drawControl(QStyle::CE_ComboBoxLabel, option);
    }
};

/// `study` belongs to the report of `current`, or is null.
void populateRunSelector(QComboBox& combo, const RunRef& current, const ScalingStudy* study)
{
    QStringList names;
    for (const Run& run : current.report->runs)
        names << run.name;
    if (study)
        names = createRunLabels(*study);
    combo.clear();
    combo.addItems(names);
}

void populateMetricSelector(QComboBox& combo, const ViewSnapshot& snapshot)
{
    combo.clear();
    for (const Column* column : snapshot.getColumns()) {
        combo.addItem(column->metric.label, column->metric.key);
        combo.setItemData(combo.count() - 1, rich::formatTooltip({column->metric.description}),
                          Qt::ToolTipRole);
    }
}

QToolButton* createMenuButton(QMenu& menu, const QString& iconName)
{
    QToolButton* button = createIconButton(iconName, menu.menuAction()->iconText());
    button->setObjectName("menuButton");
    button->setFocusPolicy(Qt::NoFocus); // the menu bar provides keyboard access
    QObject::connect(button, &QToolButton::clicked, &menu, [button, &menu] {
        menu.popup(button->mapToGlobal(QPoint(button->width() - menu.sizeHint().width(), button->height())));
    });
    return button;
}

} // namespace

ToolBar::ToolBar(ViewState& state, const QList<QList<QAction*>>& leadingGroups,
                 const QList<MenuButton>& trailingMenus)
    : m_state(state), m_row(createMarginlessLayout<QHBoxLayout>(this, 2)), m_baseline(new ElidingComboBox),
      m_run(new ElidingComboBox), m_metric(new ElidingComboBox), m_thresholdSpinBox(new QDoubleSpinBox),
      m_filter(new FilterBox(state))
{
    setAccessibleName("Toolbar");
    m_row->setContentsMargins(space::small, space::tight, space::small, space::small - 1);
    for (const QList<QAction*>& group : leadingGroups) {
        for (QAction* action : group) {
            QToolButton* button = createToolButton(action);
            button->setFocusPolicy(Qt::NoFocus);
            m_row->addWidget(button);
        }
        m_row->addSpacing(space::small);
    }
    addSelectors();
    m_row->addStretch(1);
    m_filter->setMinimumWidth(8 * fontMetrics().height());
    m_filter->setMaximumWidth(20 * fontMetrics().height());
    m_row->addWidget(m_filter, 100);
    m_row->addSpacing(space::small);
    for (const MenuButton& button : trailingMenus)
        m_row->addWidget(createMenuButton(*button.menu, button.icon));
    connect(&state, &ViewState::changed, this, &ToolBar::onStateChanged);
    connect(&state, &ViewState::requestChanged, this, &ToolBar::showLatestRequest);
}

void ToolBar::addSelectors()
{
    addControl("&Before", m_baseline);
    m_runCaption = addControl("&Run", m_run);
    addControl("&Metric", m_metric);
    addControl("Outlier &gap", m_thresholdSpinBox);
    m_thresholdSpinBox->setRange(0, 1000);
    m_thresholdSpinBox->setDecimals(1);
    m_thresholdSpinBox->setSuffix("%");
    m_thresholdSpinBox->setKeyboardTracking(false);
    m_thresholdSpinBox->setToolTip("How far from its peers' median a thread must be to count as an outlier");

    connect(m_baseline, &QComboBox::activated, this, [this](int index) {
        m_state.setBaseline({m_state.getSnapshot().request.baseline.report, static_cast<std::size_t>(index)});
    });
    connect(m_run, &QComboBox::activated, this,
            [this](int index) { m_state.setRun(static_cast<std::size_t>(index)); });
    connect(m_metric, &QComboBox::activated, this,
            [this] { m_state.setMetric(m_metric->currentData().toString()); });
    connect(m_thresholdSpinBox, &QDoubleSpinBox::valueChanged, this,
            [this](double percent) { m_state.setRelativeThreshold(percent / 100); });
}

QLabel* ToolBar::addControl(const QString& caption, QWidget* control)
{
    auto* container = new QWidget;
    auto* label = new QLabel(caption);
    label->setBuddy(control);
    label->setForegroundRole(QPalette::PlaceholderText);
    control->setAccessibleName(QString(caption).remove('&'));
    control->setObjectName(control->accessibleName());
    auto* layout = createMarginlessLayout<QHBoxLayout>(container, 6);
    layout->setContentsMargins(0, 0, space::medium, 0);
    layout->addWidget(label);
    layout->addWidget(control);
    m_row->addWidget(container);
    return label;
}

void ToolBar::focusFilter()
{
    m_filter->setFocus();
    m_filter->selectAll();
}

void ToolBar::onStateChanged(ViewState::Changes changes)
{
    const ViewSnapshot& snapshot = m_state.getSnapshot();
    if (changes.testAnyFlags(ViewState::RunChanged | ViewState::ScalingChanged)) {
        populateRunSelector(*m_run, snapshot.source, snapshot.study.get());
        if (snapshot.comparison)
            populateRunSelector(*m_baseline, snapshot.baseline,
                                snapshot.baseline.report == snapshot.source.report ? snapshot.study.get()
                                                                                   : nullptr);
        m_runCaption->setText(snapshot.comparison ? "Afte&r" : "&Run");
        m_run->parentWidget()->setVisible(m_run->count() > 1);
        m_baseline->parentWidget()->setVisible(snapshot.comparison && m_baseline->count() > 1);
        updateMenuButtonStyle();
    }
    if (changes.testFlag(ViewState::OutliersChanged)) // a function is listed only while it is the metric
        populateMetricSelector(*m_metric, snapshot);
    showLatestRequest();
}

/// The selectors show the user's latest choice while it is analyzed, and revert if the analysis is canceled.
void ToolBar::showLatestRequest()
{
    const SnapshotRequest& request = m_state.getLatestRequest();
    m_run->setCurrentIndex(static_cast<int>(request.source.index));
    m_baseline->setCurrentIndex(static_cast<int>(request.baseline.index));
    const int metricIndex = m_metric->findData(request.options.metricKey);
    m_metric->setCurrentIndex(
        metricIndex >= 0 ? metricIndex : m_metric->findData(m_state.getSnapshot().column->metric.key));
    // Setting an equal value would discard text that the user is typing.
    if (const double percent = 100 * request.options.relativeThreshold;
        !qFuzzyCompare(percent, m_thresholdSpinBox->value())) {
        const QSignalBlocker signalBlocker(m_thresholdSpinBox);
        m_thresholdSpinBox->setValue(percent);
    }
}

/// Hides the text of the menu buttons when the window is narrow.
void ToolBar::updateMenuButtonStyle()
{
    const int selectorCount = m_baseline->isVisibleTo(this) ? 3 : m_run->isVisibleTo(this) ? 2 : 1;
    const bool canFitLabels = width() >= (48 + 14 * selectorCount) * fontMetrics().height();
    for (QToolButton* button : findChildren<QToolButton*>("menuButton"))
        button->setToolButtonStyle(canFitLabels ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonIconOnly);
}

void ToolBar::resizeEvent(QResizeEvent* /*event*/)
{
    updateMenuButtonStyle();
}

void ToolBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).fillRect(0, height() - 1, width(), 1, Colors::fromPalette(palette()).getBorderColor());
}

} // namespace toposcope
