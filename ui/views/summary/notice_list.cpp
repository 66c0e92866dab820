#include "ui/views/summary/notice_list.h"

#include "core/util/format.h"
#include "ui/state/view_snapshot.h"
#include "ui/theme/icons.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace toposcope {
namespace {

QWidget* createNoticeLine(const Diagnostic& notice)
{
    constexpr qsizetype maxLength = 360;
    const bool isNote = notice.severity == Diagnostic::Severity::Note;
    const QString message = formatNotice(notice);
    QLabel* text = createPlainLabel("notice", isNote ? QPalette::PlaceholderText : QPalette::WindowText,
                                    isNote                                              ? TextStyle::Small
                                    : notice.severity == Diagnostic::Severity::DataLoss ? TextStyle::Strong
                                                                                        : TextStyle::Body);
    text->setText(message.size() > maxLength ? message.left(maxLength) + "…" : message);
    auto* line = new QWidget;
    auto* layout = createMarginlessLayout<QHBoxLayout>(line, 6);
    layout->addWidget(
        new IconLabel(text->fontMetrics().height(),
                      isNote ? loadIcon("info", &Colors::mutedText) : loadIcon("warning", &Colors::critical)),
        0, Qt::AlignTop);
    layout->addWidget(text, 1);
    return line;
}

} // namespace

NoticeList::NoticeList()
{
    createMarginlessLayout<QVBoxLayout>(this, 2);
}

void NoticeList::setNotices(const Diagnostics& notices)
{
    constexpr qsizetype maxNoticeCount = 3;
    clearLayout(*layout());
    QWidget* lastLine = nullptr;
    for (const Diagnostic& notice : notices | std::views::take(maxNoticeCount)) {
        layout()->addWidget(lastLine = createNoticeLine(notice));
        lastLine->show(); // otherwise it is missing until the next event loop iteration
    }
    const qsizetype hiddenCount = std::ranges::distance(notices) - maxNoticeCount;
    if (!lastLine || hiddenCount <= 0)
        return;

    const qsizetype hiddenWarningCount = std::ranges::distance(selectWarnings(notices)) - maxNoticeCount;
    QToolButton* moreButton =
        createLinkButton(hiddenWarningCount > 0 ? formatCount(hiddenWarningCount, "more warning")
                                                : formatCount(hiddenCount, "more note"));
    moreButton->setObjectName("moreNotes");
    moreButton->setFont(getStyleFont(TextStyle::Small));
    moreButton->setFixedHeight(moreButton->fontMetrics().height() + 2);
    lastLine->layout()->addWidget(moreButton);
    moreButton->show();
    connect(moreButton, &QToolButton::clicked, this, &NoticeList::moreClicked);
}

} // namespace toposcope
