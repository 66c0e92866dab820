#include "ui/views/details/text_panels.h"

#include "core/report/messages/comparison_text.h"
#include "core/report/messages/verdict.h"
#include "core/report/tables/comparison_tables.h"
#include "core/report/tables/function_tables.h"
#include "core/report/tables/run_tables.h"
#include "ui/state/view_snapshot.h"
#include "ui/theme/rich_text.h"
#include "ui/theme/style_primitives.h"

#include <QEvent>

namespace toposcope {

TextPanel::TextPanel(ViewState& state, ViewState::Changes relevantChanges, const QString& name,
                     QWidget* parent)
    : QTextBrowser(parent), m_state(state)
{
    setObjectName(name);
    setAccessibleName(name);
    setFrameShape(NoFrame);
    document()->setDocumentMargin(space::small);
    setOpenLinks(false);
    setTabChangesFocus(true);
    connect(&state, &ViewState::changed, this, [this, relevantChanges](ViewState::Changes changes) {
        if (changes.testAnyFlags(relevantChanges))
            invalidate();
    });
}

void TextPanel::showEvent(QShowEvent* event)
{
    QTextBrowser::showEvent(event);
    if (m_isStale)
        invalidate();
}

void TextPanel::changeEvent(QEvent* event)
{
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        invalidate();
}

void TextPanel::invalidate()
{
    m_isStale = !isVisible() || !m_state.getSnapshot();
    if (!m_isStale)
        refresh();
}

ChangesPanel::ChangesPanel(ViewState& state) : TextPanel(state, ViewState::OutliersChanged, "Changes") {}

void ChangesPanel::refresh()
{
    const ViewSnapshot snapshot = getState().getSnapshot();
    if (std::exchange(m_comparison, snapshot.comparison) != snapshot.comparison) {
        m_functions.clear();
        m_job.cancel();
        if (snapshot.comparison)
            computeFunctionChanges(snapshot);
    }
    showChanges();
}

void ChangesPanel::computeFunctionChanges(const ViewSnapshot& snapshot)
{
    m_job.start([snapshot](Progress&) { return findSignificantChanges(*snapshot.comparison); },
                [this](std::future<std::vector<FunctionChange>>& functions) {
                    m_functions = functions.get();
                    showChanges();
                });
}

void ChangesPanel::showChanges()
{
    if (!m_comparison)
        return clear();
    const Comparison& comparison = *m_comparison;
    QString html = rich::formatTable(createChangesTable(comparison), getColors()) +
                   rich::formatTable(createFunctionChangesTable(m_functions), getColors());
    for (const FindingStatusGroup& findingGroup : groupFindingsByStatus(comparison)) {
        html += rich::formatParagraph(findingGroup.heading, getColors().mutedText, true);
        for (const QString& finding : findingGroup.findings)
            html += rich::formatParagraph(finding, getColors().text);
    }
    setHtml(html);
}

StatisticsPanel::StatisticsPanel(ViewState& state)
    : TextPanel(state, ViewState::OutliersChanged | ViewState::FilterChanged | ViewState::FocusChanged,
                "Statistics")
{
}

void StatisticsPanel::refresh()
{
    const ViewSnapshot& snapshot = getState().getSnapshot();
    setHtml(rich::joinHorizontally(
        {rich::formatTable(createMetricStatisticsTable(snapshot), getColors()),
         rich::formatTable(createBalanceTable(*snapshot.analysis), getColors()),
         rich::formatTable(createEfficiencyTable(snapshot.analysis->efficiency), getColors())}));
}

SettingsPanel::SettingsPanel(ViewState& state)
    : TextPanel(state, ViewState::OutliersChanged | ViewState::ScalingChanged, "Settings")
{
}

void SettingsPanel::refresh()
{
    const ViewSnapshot& snapshot = getState().getSnapshot();
    const Run& run = snapshot.getRun();
    const Verdict summary = createVerdict(*snapshot.analysis);
    QString html = rich::formatParagraph(summary.context.join(" · "), getColors().text, true);
    for (const Diagnostic& notice : collectNotices(snapshot, summary))
        html += rich::formatParagraph(formatNotice(notice), notice.severity == Diagnostic::Severity::Note
                                                                ? getColors().mutedText
                                                                : getColors().critical);
    html += run.settings.empty()
                ? rich::formatParagraph("The report gives no settings for this run.", getColors().mutedText)
                : rich::formatTable(createSettingsTable(run), getColors());
    setHtml(html);
}

} // namespace toposcope
