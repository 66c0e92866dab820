#include "ui/views/functions/functions_view.h"

#include "core/analysis/functions/frame_search.h"
#include "core/report/messages/function_text.h"
#include "core/util/format.h"
#include "ui/charts/chart_view.h"
#include "ui/theme/rich_text.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/functions/function_tree.h"
#include "ui/views/functions/source_pane.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QStackedLayout>
#include <QStackedWidget>

namespace toposcope {
namespace {

QLabel* createRichTextLabel(const QString& name)
{
    QLabel* label = createPlainLabel(name);
    label->setTextFormat(Qt::RichText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::LinksAccessibleByMouse |
                                   Qt::LinksAccessibleByKeyboard);
    return label;
}

QString formatCallersHtml(const FunctionStatistics& statistics, const Frame& function, const Colors& colors)
{
    QStringList links;
    for (const auto& [caller, fraction] : getTopCallers(function)) {
        links << QString("<a href='%1' style='text-decoration: none'>").arg(caller) +
                     rich::formatColoredText(statistics.names[caller], colors.accent) + "</a> (" +
                     formatPercent(fraction) + ')';
    }
    return links.isEmpty() ? QString() : " Called from " + formatList(links) + '.';
}

/// Returns the frame in `to` that corresponds to `frameId` in `from`. A comparison has only functions, so a
/// loop maps to its function.
Index findMatchingFrame(const FlatProfile& from, Index frameId, const FlatProfile& to)
{
    if (frameId == noIndex || &from == &to)
        return frameId;
    const Frame& frame = from.frames[frameId];
    return findFrameByKey(to, createFrameKey(from, frame.isLoop() ? frame.enclosingFunction : frameId));
}

/// Falls back to the lines of a loop, because a profiler may record lines for loops but not for their
/// function.
SourceRange findSourceLines(const FunctionModel& model, Index frameId)
{
    if (frameId == noIndex)
        return {};
    SourceRange lines = model.getStatistics()->getFrame(frameId).source;
    const QModelIndex index = model.findIndex(frameId);
    for (int row = 0; lines.firstLine <= 0 && row < model.rowCount(index); ++row) {
        if (const Frame& loop = model.getStatistics()->getFrame(model.getFrameId(model.index(row, 0, index)));
            loop.source.firstLine > 0)
            lines = loop.source;
    }
    return lines;
}

} // namespace

FunctionDetails::FunctionDetails()
    : m_title(createRichTextLabel("codeTitle")), m_summaryLabel(createRichTextLabel("codeStanding"))
{
    auto* layout = createMarginlessLayout<QVBoxLayout>(this);
    layout->addWidget(m_title);
    layout->addWidget(m_summaryLabel);
    connect(m_summaryLabel, &QLabel::linkActivated, this,
            [this](const QString& link) { emit callerClicked(link.toUInt()); });
}

void FunctionDetails::showFrame(const Run& run, const FunctionStatistics& statistics, Index frameId)
{
    const Colors& colors = Colors::fromPalette(palette());
    if (frameId == noIndex) {
        m_title->setText(rich::formatColoredText(
            "Click a function or loop to see its time in the tree and in every chart.", colors.mutedText));
        m_title->setToolTip({});
        m_summaryLabel->setText("&nbsp;");
        return;
    }
    const Frame& frame = statistics.getFrame(frameId);
    const QString name = capitalize(statistics.names[frameId]) + " in ";
    const Frame location{{}, frame.module, frame.isLoop() ? SourceRange() : frame.source};
    m_title->setText(rich::formatColoredText(frame.isLoop() ? name + statistics.names[frame.enclosingFunction]
                                                            : statistics.names[frameId],
                                             colors.text, true) +
                     "&nbsp;&nbsp; " +
                     rich::formatColoredText(formatFrameLocation(location), colors.mutedText));
    m_title->setToolTip(
        rich::formatTooltip({formatFullFrameName(*statistics.profile, frameId), formatFrameLocation(frame)}));
    const QString summaryText =
        statistics.isChange
            ? formatFunctionChange(run, statistics.changes[frameId], statistics.maxThreadChanges[frameId])
            : formatFrameImbalance(run, statistics.balances[frameId]);
    m_summaryLabel->setText(rich::formatColoredText(summaryText, colors.text) +
                            formatCallersHtml(statistics, frame, colors));
}

FunctionsView::FunctionsView(ViewState& state)
    : View(state), m_filter(new QLineEdit), m_tree(new FunctionTree(state)), m_details(new FunctionDetails),
      m_source(new SourcePane), m_sourceButton(new QPushButton("Show Source")),
      m_pages(new QStackedLayout(this))
{
    QLabel* loadingLabel = createPlainLabel({}, QPalette::PlaceholderText);
    loadingLabel->setText("Measuring the code…");
    loadingLabel->setAlignment(Qt::AlignCenter);
    m_pages->addWidget(loadingLabel);
    m_pages->addWidget(createContent());
    setFocusProxy(m_tree);

    m_filter->setObjectName("codeFilter");
    m_filter->setAccessibleName("Filter the code");
    m_filter->setPlaceholderText("Function, file or module");
    m_filter->setClearButtonEnabled(true);
    m_filter->setFixedWidth(190);
    addControl(m_filter);
    connect(m_filter, &QLineEdit::textChanged, m_tree, &FunctionTree::setFilter);
    connect(m_tree, &FunctionTree::currentFrameChanged, this, &FunctionsView::syncWithTree);
    connect(m_details, &FunctionDetails::callerClicked, this, &FunctionsView::revealFrame);
    connect(&state, &ViewState::frameSelected, this, [this] {
        if (!m_isSyncingWithTree)
            revealSelectedFrame();
    });
}

QWidget* FunctionsView::createContent()
{
    auto* heatMap = new ChartView(getState(), *findChartKind("code"));
    heatMap->setMinimumSize(240, 160);
    auto* sideStack = new QStackedWidget;
    sideStack->addWidget(heatMap);
    sideStack->addWidget(m_source);
    m_sourceButton->setObjectName("showSource");
    connect(m_sourceButton, &QPushButton::clicked, sideStack, [this, sideStack] {
        sideStack->setCurrentIndex(1 - sideStack->currentIndex());
        m_sourceButton->setText(sideStack->currentWidget() == m_source ? "Show Heat Map" : "Show Source");
    });
    auto* splitter = new QSplitter;
    splitter->addWidget(m_tree);
    splitter->addWidget(sideStack);
    splitter->setSizes({5950, 4050}); // sizes larger than the window act as proportions

    auto* footer = new QWidget;
    footer->setBackgroundRole(QPalette::AlternateBase);
    footer->setAutoFillBackground(true);
    auto* footerLayout = new QHBoxLayout(footer);
    footerLayout->setContentsMargins(space::medium, space::tight, space::small, space::tight);
    footerLayout->addWidget(m_details, 1);
    footerLayout->addWidget(m_sourceButton);
    auto* content = new QWidget;
    auto* layout = createMarginlessLayout<QVBoxLayout>(content);
    layout->addWidget(splitter, 1);
    layout->addWidget(footer);
    return content;
}

QString FunctionsView::getMissingDataMessage(const ViewSnapshot& snapshot)
{
    return snapshot.getRun().profile ? QString() : getNoProfileMessage();
}

void FunctionsView::refresh(ViewState::Changes /*changes*/)
{
    const ViewSnapshot& snapshot = getState().getSnapshot();
    if (m_analysis == snapshot.analysis)
        return syncWithTree();
    m_analysis = snapshot.analysis;
    m_job.start([snapshot](Progress&) { snapshot.getFunctionStatistics(); },
                [this](std::future<void>&) { showStatistics(); });
    m_job.finishIfReady(std::chrono::milliseconds(40));
    if (isBusy())
        m_pages->setCurrentIndex(0);
}

void FunctionsView::showStatistics()
{
    // The state may have changed while the view was hidden.
    if (m_analysis != getState().getSnapshot().analysis)
        return m_analysis.reset();
    m_pages->setCurrentIndex(1);
    m_tree->setSnapshot(getState().getSnapshot());
    revealSelectedFrame();
}

void FunctionsView::revealSelectedFrame()
{
    const ViewSnapshot& snapshot = getState().getSnapshot();
    if (m_analysis != snapshot.analysis || isBusy())
        return;
    const FunctionStatistics& statistics = *m_tree->getFunctionModel().getStatistics();
    Index frameId =
        findMatchingFrame(*snapshot.getRun().profile, getState().getSelectedFrameId(), *statistics.profile);
    if (frameId == noIndex && snapshot.frameColumn)
        frameId = findMatchingFrame(*snapshot.frameColumn->profile, snapshot.frameColumn->frameId,
                                    *statistics.profile);
    if (frameId != noIndex)
        revealFrame(frameId);
    else if (!statistics.functions.empty())
        m_tree->revealFrame(statistics.functions.front());
    syncWithTree();
}

void FunctionsView::revealFrame(Index frameId)
{
    if (m_tree->revealFrame(frameId))
        return;
    m_filter->clear();
    m_tree->revealFrame(frameId);
}

void FunctionsView::syncWithTree()
{
    const ViewSnapshot& snapshot = getState().getSnapshot();
    const FunctionModel& model = m_tree->getFunctionModel();
    if (m_analysis != snapshot.analysis || isBusy() || !model.getStatistics())
        return;
    const Index frameId = m_tree->getCurrentFrameId();
    m_details->showFrame(snapshot.getRun(), *model.getStatistics(), frameId);
    m_source->setSource(findSourceLines(model, frameId));
    const QScopedValueRollback syncGuard(m_isSyncingWithTree, true);
    if (frameId != noIndex)
        getState().selectFrame(
            findMatchingFrame(*model.getStatistics()->profile, frameId, *snapshot.getRun().profile));
}

} // namespace toposcope
