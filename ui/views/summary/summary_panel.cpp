#include "ui/views/summary/summary_panel.h"

#include "core/report/messages/study_text.h"
#include "core/report/messages/verdict.h"
#include "core/util/format.h"
#include "ui/state/view_snapshot.h"
#include "ui/theme/icons.h"
#include "ui/views/summary/notice_list.h"
#include "ui/views/summary/time_breakdown_widgets.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QEvent>

namespace toposcope {
namespace {

constexpr QStringView separator = u"  ·  ";

/// Elides each title separately, so that "After" is always visible.
QString formatComparisonTitle(const ViewSnapshot& snapshot, const QFontMetrics& metrics)
{
    constexpr int maxTitleWidth = 380;
    const auto elideTitle = [&](const QString& title) {
        return metrics.elidedText(title, Qt::ElideMiddle, maxTitleWidth);
    };
    return formatBeforeAndAfter(elideTitle(snapshot.getBaselineTitle()),
                                elideTitle(snapshot.getCurrentTitle()));
}

} // namespace

SummaryPanel::SummaryPanel(ViewState& state)
    : m_state(state), m_title(new ElidedLabel("title", &Colors::text, TextStyle::Strong, Qt::ElideMiddle)),
      m_context(new ElidedLabel("context", &Colors::mutedText)), m_status(new IconLabel(20)),
      m_headline(createPlainLabel("headline", QPalette::WindowText, TextStyle::Headline)),
      m_breakdownBar(new TimeBreakdownBar), m_keyMetrics(new KeyMetricRow), m_notices(new NoticeList)
{
    setAccessibleName("Verdict");
    auto* titleRow = createMarginlessLayout<QHBoxLayout>(nullptr, space::medium);
    titleRow->addWidget(m_title);
    m_context->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred); // shrinks first
    titleRow->addWidget(m_context, 1);
    auto* headlineRow = createMarginlessLayout<QHBoxLayout>(nullptr, space::small);
    headlineRow->addWidget(m_status, 0, Qt::AlignTop);
    headlineRow->addWidget(m_headline, 1);
    auto* text = createMarginlessLayout<QVBoxLayout>(nullptr, space::small);
    text->addLayout(titleRow);
    text->addLayout(headlineRow);
    text->addWidget(m_breakdownBar);

    // The key metrics are buttons, whose padding extends beyond the text margin.
    auto* layout = createMarginlessLayout<QVBoxLayout>(this, 2);
    layout->setContentsMargins(space::medium, space::medium, space::medium, space::small);
    for (QLayout* innerLayout : {static_cast<QLayout*>(text), m_notices->layout()})
        innerLayout->setContentsMargins(space::tight, 0, space::tight, 0);
    layout->addLayout(text);
    layout->addWidget(m_keyMetrics);
    layout->addWidget(m_notices);

    connect(m_breakdownBar, &TimeBreakdownBar::partClicked, this, &SummaryPanel::partClicked);
    connect(m_keyMetrics, &KeyMetricRow::partClicked, this, &SummaryPanel::partClicked);
    connect(m_keyMetrics, &KeyMetricRow::keyMetricClicked, this, &SummaryPanel::keyMetricClicked);
    connect(m_notices, &NoticeList::moreClicked, this, &SummaryPanel::notesClicked);
    connect(&state, &ViewState::changed, this, &SummaryPanel::refresh);
    connect(&state, &ViewState::viewChanged, this, &SummaryPanel::showHeadline);
}

void SummaryPanel::refresh(ViewState::Changes changes)
{
    const ViewSnapshot& snapshot = m_state.getSnapshot();
    if (std::exchange(m_analysis, snapshot.analysis) == snapshot.analysis &&
        !changes.testFlag(ViewState::ScalingChanged))
        return;
    const Verdict summary = createVerdict(*snapshot.analysis);
    m_runContext = summary.context;
    showHeadline();
    showTimeBreakdown(summary);
    const Diagnostics notices = collectNotices(snapshot, summary);
    m_notices->setNotices(notices);
    m_notices->setVisible(!notices.empty());
}

void SummaryPanel::showHeadline()
{
    const ViewSnapshot& snapshot = m_state.getSnapshot();
    if (!m_analysis)
        return;
    const bool showsStudy = snapshot.study && !snapshot.comparison && m_state.getViewKey() == u"runs";
    m_title->setText(snapshot.comparison ? formatComparisonTitle(snapshot, m_title->fontMetrics())
                     : showsStudy        ? snapshot.getReport().title
                                         : snapshot.getCurrentTitle());
    m_context->setText(showsStudy ? formatStudy(*snapshot.study).heading : m_runContext.join(separator));
    const Headline headline = showsStudy ? getReportHeadline(snapshot) : getCurrentHeadline(snapshot);
    QPalette headlinePalette;
    headlinePalette.setColor(QPalette::WindowText,
                             Colors::fromPalette(palette()).*getHealthColor(headline.isHealthy));
    m_headline->setPalette(headlinePalette);
    m_headline->setText(insertNonBreakingSpaces(headline.text));
    m_status->setIcon(loadHealthIcon(headline.isHealthy));
}

void SummaryPanel::showTimeBreakdown(const Verdict& summary)
{
    const ViewSnapshot& snapshot = m_state.getSnapshot();
    const std::vector<BreakdownEntry> entries = createBreakdownEntries(*snapshot.analysis);
    const std::vector<BreakdownEntry> baselineEntries =
        snapshot.comparison ? createBreakdownEntries(snapshot.comparison->before)
                            : std::vector<BreakdownEntry>();
    if (snapshot.comparison)
        m_breakdownBar->setRows({{"Before", baselineEntries}, {"After", entries}});
    else
        m_breakdownBar->setRows({{snapshot.study ? getRunLabel(snapshot) : QString(), entries}});

    std::vector<KeyMetricRow::KeyMetric> keyMetrics;
    for (const BreakdownEntry& entry : entries) {
        const auto baselineIt =
            std::ranges::find(baselineEntries, entry.component, &BreakdownEntry::component);
        if (entry.seconds <= 0 && (baselineIt == baselineEntries.end() || baselineIt->seconds <= 0))
            continue; // zero may also mean that the report does not measure this part
        const QString baselinePrefix =
            baselineIt == baselineEntries.end() ? QString() : formatSeconds(baselineIt->seconds) + " → ";
        keyMetrics.push_back(
            {baselinePrefix + formatSeconds(entry.seconds), entry.label, entry.description, entry.component});
    }
    for (const Verdict::KeyMetric& keyMetric :
         snapshot.comparison ? std::vector<Verdict::KeyMetric>() : summary.keyMetrics)
        keyMetrics.push_back({keyMetric.value, keyMetric.caption, keyMetric.description});
    m_keyMetrics->setKeyMetrics(keyMetrics);
}

void SummaryPanel::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        showHeadline();
    QWidget::changeEvent(event);
}

void SummaryPanel::paintEvent(QPaintEvent* /*event*/)
{
    const Colors& colors = Colors::fromPalette(palette());
    QPainter painter(this);
    painter.fillRect(rect(), colors.background);
    painter.fillRect(0, height() - 1, width(), 1, colors.getBorderColor());
}

} // namespace toposcope
