#include "ui/views/details/selection_panel.h"

#include "core/model/display_names.h"
#include "core/report/messages/explanation_text.h"
#include "core/report/tables/explanation_tables.h"
#include "ui/theme/rich_text.h"
#include "ui/views/details/text_panels.h"
#include "ui/views/widgets.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QTreeView>

namespace toposcope {
namespace {

/// A text panel that calls `refreshCallback` whenever it is visible and stale.
class SelectionText final : public TextPanel {
public:
    SelectionText(ViewState& state, std::function<void()> refreshCallback)
        : TextPanel(state, ViewState::SelectionChanged | ViewState::OutliersChanged, "Selection"),
          m_refreshCallback(std::move(refreshCallback))
    {
    }

private:
    void refresh() override { m_refreshCallback(); }

    std::function<void()> m_refreshCallback;
};

} // namespace

SelectionPanel::SelectionPanel(ViewState& state)
    : m_state(state), m_text(new SelectionText(state, [this] { refresh(); })), m_table(new QTreeView)
{
    setUpTable();
    addWidget(m_table);
    addWidget(m_text);
    setSizes({5500, 4500}); // sizes larger than the window act as proportions
    setChildrenCollapsible(false);
    setFocusProxy(m_text);
}

void SelectionPanel::setUpTable()
{
    m_sortProxy.setSourceModel(&m_functions);
    m_sortProxy.setSortRole(TableModel::sortRole);
    m_sortProxy.setSortCaseSensitivity(Qt::CaseInsensitive);
    const Table emptyTable = createFunctionComparisonTable({});
    const auto findSection = [&](QStringView key) { return static_cast<int>(emptyTable.findColumn(key)); };
    m_functions.setTable(emptyTable);
    m_table->setObjectName("selectionFunctions");
    m_table->setAccessibleName("Functions of the selection");
    m_table->setFrameShape(NoFrame);
    m_table->setRootIsDecorated(false);
    m_table->setUniformRowHeights(true);
    m_table->setTextElideMode(Qt::ElideMiddle);
    m_table->setModel(&m_sortProxy);
    QHeaderView& header = *m_table->header();
    header.setStretchLastSection(false);
    header.setSectionResizeMode(findSection(u"short_name"), QHeaderView::Stretch);
    header.hideSection(findSection(u"module"));
    header.setSortIndicator(findSection(u"excess_s"), Qt::DescendingOrder);
    m_table->setSortingEnabled(true);
    const auto fitHeaderSections = [&header,
                                    firstNumericColumn = static_cast<int>(emptyTable.getTextColumnCount())] {
        for (int column = firstNumericColumn; column < header.count(); ++column)
            header.resizeSection(column, std::max(measureHeaderWidth(header, column),
                                                  header.fontMetrics().horizontalAdvance("≈99999.99")));
    };
    connect(&header, &QHeaderView::sortIndicatorChanged, this, fitHeaderSections);
    connect(&m_sortProxy, &QAbstractItemModel::modelReset, this, fitHeaderSections);

    const auto getCurrentFrameId = [this] {
        const int row = m_sortProxy.mapToSource(m_table->currentIndex()).row();
        return row < 0 ? noIndex : m_frameIds[static_cast<std::size_t>(row)];
    };
    const auto showCurrentFrame = [this, getCurrentFrameId] { m_state.showFrame(getCurrentFrameId()); };
    connect(m_table, &QTreeView::activated, this, showCurrentFrame);
    connect(m_table->addAction("Show in the Code &View"), &QAction::triggered, this, showCurrentFrame);
    QAction* copyAction = m_table->addAction("&Copy Whole Name", QKeySequence::Copy);
    copyAction->setShortcutContext(Qt::WidgetShortcut);
    connect(copyAction, &QAction::triggered, this, [this, getCurrentFrameId] {
        if (getCurrentFrameId() != noIndex)
            QGuiApplication::clipboard()->setText(
                m_state.getSnapshot().getRun().profile->frames[getCurrentFrameId()].name);
    });
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
}

void SelectionPanel::refresh()
{
    const ViewSnapshot snapshot = m_state.getSnapshot();
    const TopologyElement element = m_state.getSelection();
    const auto computeResult = [snapshot, element](Progress&) {
        Result result{explainElement(*snapshot.analysis, element), {}};
        result.functions = createFunctionComparisonTable(result.explanation);
        return result;
    };
    m_job.start(computeResult, [this, snapshot](std::future<Result>& result) {
        showResult(*snapshot.analysis, result.get());
    });
    m_job.finishIfReady(std::chrono::milliseconds(10));
    if (!m_job.isRunning())
        return;
    m_functions.setTable(createFunctionComparisonTable({}));
    m_text->setHtml(rich::formatParagraph("Comparing " + formatQualifiedName(snapshot.getRun(), element) +
                                              " with its peers…",
                                          Colors::fromPalette(palette()).mutedText));
}

void SelectionPanel::showResult(const Analysis& analysis, Result result)
{
    const Run& run = *analysis.run;
    const Explanation& explanation = result.explanation;
    m_frameIds.clear();
    for (const Explanation::FunctionComparison& function : explanation.functions)
        m_frameIds.push_back(static_cast<Index>(function.frame - run.profile->frames.data()));
    m_functions.setTable(std::move(result.functions));
    m_table->setVisible(run.profile != nullptr);

    const Colors& colors = Colors::fromPalette(palette());
    QString html = rich::formatParagraph(formatExplanationSummary(analysis, explanation), colors.text, true);
    for (const QString& note : createExplanationNotes(run, explanation))
        html += rich::formatParagraph(note, colors.mutedText);
    for (const Table& table : {createCategoriesTable(explanation), createMetricsTable(explanation),
                               createCpuTable(run, explanation)})
        html += rich::formatTable(table, colors);
    m_text->setHtml(html);
}

} // namespace toposcope
