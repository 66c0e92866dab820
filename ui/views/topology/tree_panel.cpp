#include "ui/views/topology/tree_panel.h"

#include "core/model/display_names.h"
#include "core/util/format.h"
#include "ui/theme/rich_text.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QToolButton>

namespace toposcope {

FunctionOverridesBar::FunctionOverridesBar(ViewState& state) : m_state(state)
{
    createMarginlessLayout<QVBoxLayout>(this);
    setBackgroundRole(QPalette::Highlight);
    setAutoFillBackground(true);
    m_metricLine = addLine("codeMetric");
    m_waitingLine = addLine("declaredWaiting");
    m_waitingLine.undoButton->setText("Count as Work");
    connect(m_metricLine.undoButton, &QToolButton::clicked, &state, &ViewState::selectPrimaryMetric);
    connect(m_waitingLine.undoButton, &QToolButton::clicked, this,
            [this] { m_state.setWaitingPatterns({}); });
    connect(&state, &ViewState::changed, this, [this](ViewState::Changes changes) {
        if (changes.testFlag(ViewState::OutliersChanged))
            refresh();
    });
}

FunctionOverridesBar::Line FunctionOverridesBar::addLine(const QString& name)
{
    const Line line{new QWidget, createPlainLabel(name), createLinkButton({})};
    line.undoButton->setObjectName(name + "Undo");
    auto* row = new QHBoxLayout(line.container);
    row->setContentsMargins(space::large, space::tight, space::tight, space::tight);
    row->setSpacing(space::small);
    row->addWidget(line.text, 1);
    row->addWidget(line.undoButton);
    layout()->addWidget(line.container);
    line.container->hide();
    return line;
}

void FunctionOverridesBar::refresh()
{
    const ViewSnapshot& snapshot = m_state.getSnapshot();
    m_metricLine.container->setVisible(snapshot.frameColumn != nullptr);
    if (snapshot.frameColumn) {
        m_metricLine.text->setText(snapshot.column->metric.label);
        m_metricLine.text->setToolTip(rich::formatTooltip(QStringList(snapshot.column->metric.description) +
                                                          snapshot.frameColumn->notes));
        m_metricLine.undoButton->setText(
            "Back to " + snapshot.analysis->primaryMetric->metric.formatInlineLabel().replace('&', "&&"));
    }
    const QStringList& patterns = snapshot.request.options.waitingPatterns;
    QStringList names;
    for (const QString& function : patterns.mid(0, 3))
        names << shortenFunctionName(function);
    m_waitingLine.container->setVisible(!names.isEmpty());
    m_waitingLine.text->setText("Counted as waiting: " + formatList(names, patterns.size()));
}

TreePanel::TreePanel(ViewState& state)
    : Pane("Tree"), m_state(state), m_outlierCountLabel(new ElidedLabel("marked")),
      m_scopeLabel(createPlainLabel("scope")), m_scopeLine(createScopeLine()), m_view(new TopologyView(state))
{
    getHeaderLayout().addSpacing(space::medium);
    getHeaderLayout().addWidget(m_outlierCountLabel);
    getBodyLayout().addWidget(new FunctionOverridesBar(state));
    getBodyLayout().addWidget(m_scopeLine);
    getBodyLayout().addWidget(m_view);
    setFocusProxy(m_view);
    connect(&state, &ViewState::changed, this, &TreePanel::onStateChanged);
}

QWidget* TreePanel::createScopeLine()
{
    auto* line = new QWidget;
    QToolButton* showAllButton = createLinkButton("Show All");
    showAllButton->setObjectName("showAll");
    showAllButton->setToolTip("Show All (Esc)");
    connect(showAllButton, &QToolButton::clicked, this, [this] { m_state.clearFilterAndFocus(); });
    line->setBackgroundRole(QPalette::Highlight);
    line->setAutoFillBackground(true);
    line->hide();
    auto* layout = new QHBoxLayout(line);
    layout->setContentsMargins(space::large, space::tight, space::tight, space::tight);
    layout->addWidget(m_scopeLabel, 1);
    layout->addWidget(showAllButton);
    return line;
}

void TreePanel::addButtons(const QList<QAction*>& navigationActions, const QList<QAction*>& layoutActions)
{
    for (QAction* action : navigationActions + QList<QAction*>{nullptr} + layoutActions) {
        if (!action) {
            getHeaderLayout().addStretch();
            continue;
        }
        QToolButton* button = createToolButton(action);
        button->setFocusPolicy(Qt::NoFocus); // each action has a shortcut
        getHeaderLayout().addWidget(button);
    }
}

void TreePanel::onStateChanged(ViewState::Changes changes)
{
    const ViewSnapshot& snapshot = m_state.getSnapshot();
    if (changes.testFlag(ViewState::OutliersChanged)) {
        const qint64 outlierCount = snapshot.getRun().getThreadCount() -
                                    std::ranges::count(snapshot.outliers->classes, OutlierClass::Normal);
        m_outlierCountLabel->setText((outlierCount == 0 ? "None" : formatInteger(outlierCount)) + " of " +
                                     formatCount(snapshot.getRun().getThreadCount(), "thread") + " marked");
    }
    if (!changes.testAnyFlags(ViewState::FilterChanged | ViewState::FocusChanged))
        return;
    QStringList parts;
    if (!m_state.getFilterError().isEmpty())
        parts << "The filter is not applied. " + m_state.getFilterError();
    if (snapshot.filterMask)
        parts << "Showing " + formatInteger(snapshot.matchingThreadCount) + " of " +
                     formatCount(snapshot.getRun().getThreadCount(), "thread") + ": " +
                     snapshot.filterDescription + '.';
    if (snapshot.focus != TopologyElement())
        parts << "The charts show only " + formatQualifiedName(snapshot.getRun(), snapshot.focus) + '.';
    m_scopeLabel->setText(parts.join(' '));
    m_scopeLine->setVisible(!parts.isEmpty());
}

} // namespace toposcope
