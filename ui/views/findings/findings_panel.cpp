#include "ui/views/findings/findings_panel.h"

#include "core/report/messages/verdict.h"
#include "core/util/format.h"
#include "ui/theme/icons.h"
#include "ui/theme/rich_text.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/findings/evidence_navigation.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QTimer>
#include <QToolButton>

#include <array>

namespace toposcope {
namespace {

constexpr int symbolSize = 12;

QString formatSaving(const FindingText& message)
{
    return message.cost.isEmpty() ? QString() : "a fix saves " + message.cost;
}

QWidget* createDetailsWidget(const FindingText& message)
{
    auto* detailsWidget = new QWidget;
    auto* layout = createMarginlessLayout<QVBoxLayout>(detailsWidget, space::tight);
    for (const auto& [text, role] : {std::pair(message.evidence, QPalette::PlaceholderText),
                                     std::pair(message.cause, QPalette::PlaceholderText),
                                     std::pair(message.advice, QPalette::WindowText)}) {
        if (text.isEmpty())
            continue;
        QLabel* paragraph = createPlainLabel({}, role);
        paragraph->setText(insertNonBreakingSpaces(text));
        paragraph->setTextInteractionFlags(Qt::NoTextInteraction); // pass clicks to the card
        layout->addWidget(paragraph);
    }
    return detailsWidget;
}

/// Returns the most frequent outlier class among the threads of `finding`.
OutlierClass findDominantOutlierClass(const Analysis& analysis, const Finding& finding)
{
    if (!isSlowThreadKind(finding.kind) && finding.kind != FindingKind::Underloaded)
        return OutlierClass::Normal;
    std::array<Index, outlierClassCount> counts{};
    for (const Index thread : finding.threads)
        ++counts.at(static_cast<std::size_t>(analysis.outliers.classes[thread]));
    return static_cast<OutlierClass>(std::ranges::max_element(counts) - counts.begin());
}

} // namespace

FindingCard::FindingCard(const Finding& finding, const FindingText& message, OutlierClass outlierClass)
    : m_outlierClass(outlierClass),
      m_part(finding.costSeconds > 0 ? std::optional(finding.component) : std::nullopt),
      m_title(new ElidedLabel("cardTitle", &Colors::text, TextStyle::Strong)),
      m_evidenceLabel(new ElidedLabel("evidence", &Colors::mutedText)),
      m_detailsWidget(createDetailsWidget(message)), m_expandButton(createIconButton("down", "More"))
{
    setObjectName(getJsonKey(finding.kind));
    setAccessibleName(message.title + ' ' + formatSaving(message));
    setAccessibleDescription(
        QStringList{message.evidence, message.cause, message.advice}.join(' ').simplified());
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    m_evidenceLabel->setText(message.evidence);
    m_expandButton->setFocusPolicy(Qt::NoFocus); // the Left and Right keys also collapse and expand
    connect(m_expandButton, &QToolButton::clicked, this, [this] { setExpanded(!isExpanded()); });

    auto* layout = createMarginlessLayout<QVBoxLayout>(this);
    layout->setContentsMargins(space::medium + symbolSize + space::small, space::tight, space::small,
                               space::small);
    layout->addLayout(createTitleRow(message));
    layout->addWidget(m_evidenceLabel);
    layout->addWidget(m_detailsWidget);
    setExpanded(false);
}

QLayout* FindingCard::createTitleRow(const FindingText& message)
{
    constexpr int maxLocationWidth = 320;
    const int height = fontMetrics().height() + space::small;
    auto* costLabel = new ElidedLabel("cost");
    costLabel->setText(formatSaving(message));
    costLabel->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred); // the title is elided first
    m_title->setText(message.title);
    auto* row = createMarginlessLayout<QHBoxLayout>(nullptr, space::medium);
    row->addWidget(m_title);
    row->addWidget(costLabel);
    row->addStretch();
    if (!message.location.isEmpty()) {
        QToolButton* locationButton =
            createLinkButton(fontMetrics().elidedText(message.location, Qt::ElideMiddle, maxLocationWidth));
        locationButton->setObjectName("place");
        locationButton->setToolTip(rich::formatTooltip({"Show it in the Code view", message.cause}));
        locationButton->setFixedHeight(height);
        connect(locationButton, &QToolButton::clicked, this, &FindingCard::locationClicked);
        row->addWidget(locationButton);
    }
    m_expandButton->setFixedSize(height, height);
    row->addWidget(m_expandButton);
    return row;
}

bool FindingCard::isExpanded() const
{
    return !m_detailsWidget->isHidden();
}

void FindingCard::setExpanded(bool expanded)
{
    m_evidenceLabel->setVisible(!expanded);
    m_detailsWidget->setVisible(expanded);
    m_expandButton->setIcon(toposcope::loadIcon(expanded ? "up" : "down", &Colors::mutedText));
    m_expandButton->setToolTip(expanded ? "Less (Left)" : "The likely cause, and what to try (Right)");
    layout()->invalidate();
    updateGeometry();
    emit expansionChanged();
}

void FindingCard::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    drawCard(painter, *this);
    drawSymbol(painter, QPointF(space::medium + symbolSize / 2.0, QRectF(m_title->geometry()).center().y()));
}

/// Draws the outlier marker if there is one, or else the swatch of the breakdown part that the finding
/// explains.
void FindingCard::drawSymbol(QPainter& painter, QPointF center) const
{
    const Colors& colors = Colors::fromPalette(palette());
    const QRect box(center.toPoint() - QPoint(symbolSize, symbolSize) / 2, QSize(symbolSize, symbolSize));
    if (m_outlierClass != OutlierClass::Normal)
        drawOutlierMarker(painter, m_outlierClass, center, symbolSize,
                          colors.getOutlierColor(m_outlierClass));
    else if (m_part)
        fillBreakdownPart(painter, box, *m_part, colors);
    else
        toposcope::loadIcon("info", &Colors::mutedText).paint(&painter, box.adjusted(-1, -1, 1, 1));
}

void FindingCard::keyPressEvent(QKeyEvent* event)
{
    if (isEnterKey(*event))
        return click();
    switch (event->key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
        return setExpanded(event->key() == Qt::Key_Right);
    case Qt::Key_Up:
    case Qt::Key_Down:
        return event->ignore(); // FindingsPanel moves the focus
    default:
        QAbstractButton::keyPressEvent(event);
    }
}

FindingsPanel::FindingsPanel(ViewState& state, QWidget* parent)
    : QScrollArea(parent), m_state(state), m_list(createMarginlessLayout<QVBoxLayout>(nullptr, space::tight))
{
    setAccessibleName("Findings");
    setFrameShape(NoFrame);
    setBackgroundRole(QPalette::Base);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    setWidget(new QWidget);
    auto* layout = createMarginlessLayout<QVBoxLayout>(widget());
    layout->setContentsMargins(space::small, space::small, space::small, space::small);
    layout->addLayout(m_list);
    layout->addStretch();
    connect(&state, &ViewState::changed, this, &FindingsPanel::refresh);
}

void FindingsPanel::refresh()
{
    if (std::exchange(m_analysis, m_state.getSnapshot().analysis) == m_state.getSnapshot().analysis)
        return;
    setFocusProxy(nullptr);
    clearLayout(*m_list);
    m_cards.clear();
    for (const Finding& finding : m_analysis->findings)
        addCard(finding);
    if (m_cards.isEmpty()) {
        QLabel* emptyLabel = createPlainLabel("calm", QPalette::PlaceholderText);
        emptyLabel->setText(formatNoFindingsMessage(*m_analysis));
        emptyLabel->setMargin(space::tight);
        m_list->addWidget(emptyLabel);
        emptyLabel->show();
    } else {
        setFocusProxy(m_cards.front());
        m_cards.front()->setExpanded(m_cards.size() == 1);
    }
    for (FindingCard* card : std::as_const(m_cards))
        connect(card, &FindingCard::expansionChanged, this, &FindingsPanel::heightChanged);
    emit heightChanged();
}

void FindingsPanel::addCard(const Finding& finding)
{
    auto* card = new FindingCard(finding, formatFinding(*m_analysis, finding),
                                 findDominantOutlierClass(*m_analysis, finding));
    connect(card, &FindingCard::clicked, this, [this, card, &finding, analysisOwner = m_analysis] {
        showEvidence(m_state, finding);
        expandOnlyCard(*card);
    });
    connect(card, &FindingCard::locationClicked, this,
            [this, frameId = finding.frameId] { m_state.showFrame(frameId); });
    m_list->addWidget(card);
    card->show();
    m_cards << card;
}

int FindingsPanel::computePreferredHeight(int maxHeight) const
{
    const int cardWidth = maximumViewportSize().width() - 2 * space::small;
    int height = 2 * space::small - m_list->spacing();
    for (int i = 0; i < m_list->count(); ++i) {
        const QLayoutItem& layoutItem = *m_list->itemAt(i);
        const int nextHeight = height + m_list->spacing() +
                               (layoutItem.hasHeightForWidth() ? layoutItem.heightForWidth(cardWidth)
                                                               : layoutItem.sizeHint().height());
        if (nextHeight > maxHeight && i > 0)
            return height;
        height = nextHeight;
    }
    return height;
}

void FindingsPanel::expandFinding(TimeComponent part)
{
    const auto it = std::ranges::find_if(m_analysis->findings, [part](const Finding& finding) {
        return finding.costSeconds > 0 && finding.component == part;
    });
    if (it != m_analysis->findings.end())
        expandOnlyCard(*m_cards[it - m_analysis->findings.begin()]);
}

void FindingsPanel::expandOnlyCard(FindingCard& card)
{
    for (FindingCard* otherCard : std::as_const(m_cards)) {
        if (otherCard->isExpanded() != (otherCard == &card))
            otherCard->setExpanded(otherCard == &card);
    }
    QTimer::singleShot(0, &card, [this, &card] {
        ensureWidgetVisible(&card, 0, space::small);
    }); // deferred until after layout
}

void FindingsPanel::keyPressEvent(QKeyEvent* event)
{
    const qsizetype currentIndex = m_cards.indexOf(focusWidget());
    if (currentIndex < 0 || (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down))
        return QScrollArea::keyPressEvent(event);
    if (FindingCard* nextCard = m_cards.value(currentIndex + (event->key() == Qt::Key_Up ? -1 : 1))) {
        window()->setAttribute(Qt::WA_KeyboardFocusChange);
        nextCard->setFocus(Qt::TabFocusReason);
        ensureWidgetVisible(nextCard, 0, space::small);
    }
}

} // namespace toposcope
