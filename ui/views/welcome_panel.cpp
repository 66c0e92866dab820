#include "ui/views/welcome_panel.h"

#include "core/importers/importer.h"
#include "core/util/format.h"
#include "ui/charts/chart_kinds.h"
#include "ui/state/preferences.h"
#include "ui/state/report_loader.h"
#include "ui/theme/icons.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/widgets.h"

#include <QAction>
#include <QBoxLayout>
#include <QDir>
#include <QFileInfo>
#include <QKeyEvent>
#include <QPushButton>

namespace toposcope {
namespace {

constexpr qsizetype maxRecentTileCount = 5;

/// A button that opens a report. It shows `title`, `annotation` beside it and `description` below.
class ReportTile final : public QAbstractButton {
public:
    ReportTile(const QIcon& tileIcon, const QString& title, const QString& annotation,
               const QString& description)
    {
        setObjectName(title);
        setAccessibleName(title);
        setAccessibleDescription(description);
        setCursor(Qt::PointingHandCursor);
        setAttribute(Qt::WA_Hover);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
        const auto createLabel = [](const QString& text, QColor Colors::* color, TextStyle style,
                                    Qt::TextElideMode elideMode) {
            auto* elidedLabel = new ElidedLabel({}, color, style, elideMode);
            elidedLabel->setText(text);
            return elidedLabel;
        };
        ElidedLabel* annotationLabel =
            createLabel(annotation, &Colors::mutedText, TextStyle::Small, Qt::ElideLeft);
        annotationLabel->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        annotationLabel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        auto* top = createMarginlessLayout<QHBoxLayout>(nullptr, space::large);
        top->addWidget(createLabel(title, &Colors::text, TextStyle::Strong, Qt::ElideMiddle));
        top->addWidget(annotationLabel, 1);
        auto* text = createMarginlessLayout<QVBoxLayout>(nullptr, space::tight);
        text->addLayout(top);
        text->addWidget(createLabel(description, &Colors::mutedText, TextStyle::Body, Qt::ElideRight));
        auto* layout = createMarginlessLayout<QHBoxLayout>(this, space::medium);
        layout->setContentsMargins(space::medium, space::small, space::medium, space::small);
        layout->addWidget(new IconLabel(20, tileIcon));
        layout->addLayout(text, 1);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        drawCard(painter, *this);
    }

    void keyPressEvent(QKeyEvent* event) override
    {
        isEnterKey(*event) ? click() : QAbstractButton::keyPressEvent(event);
    }
};

QLabel* createTextLabel(const QString& text, TextStyle style, QPalette::ColorRole role = QPalette::WindowText)
{
    QLabel* label = createPlainLabel({}, role, style);
    label->setText(text);
    return label;
}

QLayout* createHeader()
{
    auto* textLayout = createMarginlessLayout<QVBoxLayout>(nullptr, space::tight);
    textLayout->addWidget(createTextLabel("Toposcope", TextStyle::Display));
    textLayout->addWidget(createTextLabel(
        "Where did the time go, which threads hold the run back, in which code, and on which hardware?",
        TextStyle::Body, QPalette::PlaceholderText));
    auto* row = createMarginlessLayout<QHBoxLayout>(nullptr, space::large);
    row->addWidget(new IconLabel(60, loadLogo()));
    row->addLayout(textLayout, 1);
    textLayout->setAlignment(Qt::AlignVCenter);
    return row;
}

QLayout* createOpenColumn(const QList<QAction*>& actions)
{
    auto* buttons = createMarginlessLayout<QHBoxLayout>(nullptr, space::small);
    for (QAction* action : actions) {
        auto* button = new QPushButton(action->icon(), ' ' + action->text().remove('&'));
        button->setObjectName(action->objectName());
        button->setToolTip(action->toolTip());
        button->setMinimumHeight(getPaneHeaderHeight(button->fontMetrics()));
        button->setAutoDefault(true); // activates on Enter
        QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
        buttons->addWidget(button);
    }
    auto* column = createMarginlessLayout<QVBoxLayout>(nullptr, space::small);
    column->addWidget(createTextLabel("Open a report", TextStyle::Title));
    column->addLayout(buttons);
    column->addWidget(createTextLabel("Or drop a file or folder here, or paste a table.", TextStyle::Body,
                                      QPalette::PlaceholderText));
    column->addSpacing(space::large);
    column->addWidget(createTextLabel("What opens", TextStyle::Title));
    std::vector<Importer::Info> formats;
    for (const Importer* format : getImporters())
        formats.push_back(format->getInfo());
    std::ranges::sort(formats, {}, [](const Importer::Info& info) { return info.name.toLower(); });
    for (const Importer::Info& format : formats) {
        auto* entry = createMarginlessLayout<QVBoxLayout>(nullptr, 2);
        entry->addWidget(
            createTextLabel(format.name.isLower() ? capitalize(format.name) : format.name, TextStyle::Body));
        entry->addWidget(createTextLabel(capitalize(format.inputDescription), TextStyle::Small,
                                         QPalette::PlaceholderText));
        column->addLayout(entry);
    }
    column->addStretch();
    return column;
}

ReportTile* createRecentTile(const QString& path)
{
    const RecentReportSummary summary = Preferences().getRecentSummary(path);
    const QString homeDirectory = QDir::homePath() + '/';
    const QString displayPath =
        escapeUnprintable(path.startsWith(homeDirectory) ? "~/" + path.mid(homeDirectory.size()) : path);
    // A report opened by an earlier version has no stored summary.
    if (summary.title.isEmpty())
        return new ReportTile(loadIcon("open", &Colors::mutedText),
                              escapeUnprintable(QFileInfo(path).fileName()), {}, displayPath);
    return new ReportTile(loadHealthIcon(summary.isHealthy), escapeUnprintable(summary.title), displayPath,
                          escapeUnprintable(summary.headline));
}

QLayout* createReportsColumn(ReportLoader& loader)
{
    auto* column = createMarginlessLayout<QVBoxLayout>(nullptr, space::tight);
    const auto addHeading = [&](const QString& text) {
        column->addSpacing(column->count() == 0 ? 0 : space::large + space::tight);
        column->addWidget(createTextLabel(text, TextStyle::Title));
        column->addSpacing(space::tight);
    };
    const auto addTile = [&](ReportTile* tile, const QString& path, const QString& view) {
        QObject::connect(tile, &ReportTile::clicked, &loader,
                         [&loader, path, view] { loader.open(path, view); });
        column->addWidget(tile);
    };
    const QStringList recentPaths = Preferences().getRecentReports().mid(0, maxRecentTileCount);
    if (!recentPaths.isEmpty())
        addHeading("Recent");
    for (const QString& path : recentPaths)
        addTile(createRecentTile(path), path, {});
    addHeading("Synthetic examples");
    for (const Example& example : getExamples())
        addTile(new ReportTile(loadIcon(example.view, &Colors::accent), example.title,
                               findChartKind(example.view)->label + QString(" view"), example.description),
                example.path, example.view);
    column->addStretch();
    return column;
}

} // namespace

WelcomePanel::WelcomePanel(ReportLoader& loader, const QList<QAction*>& actions)
{
    setFrameShape(NoFrame);
    setBackgroundRole(QPalette::Base);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    auto* columns = createMarginlessLayout<QHBoxLayout>(nullptr, 2 * space::wide);
    columns->addLayout(createOpenColumn(actions), 2);
    columns->addLayout(createReportsColumn(loader), 3);
    auto* content = new QWidget;
    content->setMaximumWidth(70 * fontMetrics().height());
    auto* page = createMarginlessLayout<QVBoxLayout>(content, space::wide + space::small);
    page->addStretch(2);
    page->addLayout(createHeader());
    page->addLayout(columns);
    page->addStretch(3);
    setWidget(new QWidget);
    auto* centeringLayout = new QHBoxLayout(widget());
    centeringLayout->setContentsMargins(space::wide, space::large, space::wide, space::large);
    centeringLayout->addWidget(content);
    setFocusProxy(findChild<QPushButton*>());
}

} // namespace toposcope
