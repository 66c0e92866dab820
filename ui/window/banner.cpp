#include "ui/window/banner.h"

#include "ui/theme/colors.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>

namespace toposcope {

Banner::Banner(ReportLoader& loader, ViewState& state, QWidget* parent)
    : QWidget(parent), m_loader(loader), m_state(state), m_textLabel(createPlainLabel("bannerText")),
      m_progressBar(new QProgressBar), m_button(new QPushButton), m_dismissButton(new QPushButton("Dismiss"))
{
    setAccessibleName("Messages");
    m_button->setObjectName("bannerButton");
    m_progressBar->setAccessibleName("Progress");
    m_progressBar->setFixedWidth(240);
    m_progressBar->setTextVisible(false);
    m_progressBar->setFixedHeight(6);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(space::large, space::tight, space::small, space::tight);
    layout->addWidget(m_textLabel, 1);
    for (QWidget* control : std::initializer_list<QWidget*>{m_progressBar, m_button, m_dismissButton})
        layout->addWidget(control);
    hide();

    // The first timeout is late enough that a fast load shows no banner.
    m_progressTimer.setInterval(100);
    m_progressTimer.callOnTimeout(this, &Banner::updateProgress);
    if (loader.isBusy())
        m_progressTimer.start();
    // Showing the banner resizes every view, so a short analysis only changes the cursor.
    m_analysisTimer.setInterval(500);
    m_analysisTimer.setSingleShot(true);
    m_analysisTimer.callOnTimeout(this, &Banner::showAnalysisProgress);
    connect(&state, &ViewState::requestChanged, this, &Banner::onRequestChanged);
    connect(&state, &ViewState::analysisFailed, this, &Banner::showError);

    connect(m_dismissButton, &QPushButton::clicked, this, &QWidget::hide);
    connect(m_button, &QPushButton::clicked, this, [this] { std::exchange(m_onClick, {})(); });
    connect(&loader, &ReportLoader::failed, this, &Banner::showError);
    connect(&loader, &ReportLoader::busyChanged, this, [this] {
        hide();
        m_loader.isBusy() ? m_progressTimer.start() : m_progressTimer.stop();
    });
    connect(&loader, &ReportLoader::changedOnDisk, this, [this] {
        if (!m_loader.isBusy())
            showMessage("The report has changed on disk.", "Reload", [this] { m_loader.reload(); });
    });
}

void Banner::showError(const QString& message)
{
    showMessage(message, {}, {});
    m_isError = true;
}

void Banner::showMessage(const QString& text, const QString& buttonText, std::function<void()> onClick)
{
    m_isError = m_showsAnalysis = false;
    m_onClick = std::move(onClick);
    m_textLabel->setText(text);
    m_button->setText(buttonText);
    m_button->setVisible(!buttonText.isEmpty());
    m_progressBar->setVisible(m_loader.isBusy());
    m_dismissButton->setVisible(!m_loader.isBusy());
    show();
    update();
}

void Banner::updateProgress()
{
    showMessage("Reading " + m_loader.getLoadingName() + "…", "Cancel", [this] { m_loader.cancel(); });
    m_progressBar->setVisible(m_loader.getProgressFraction() > 0);
    m_progressBar->setValue(static_cast<int>(100 * m_loader.getProgressFraction()));
}

void Banner::showAnalysisProgress()
{
    if (m_loader.isBusy())
        return;
    showMessage("Analyzing… The views show the previous result.", "Cancel",
                [this] { m_state.cancelAnalysis(); });
    m_dismissButton->hide();
    m_showsAnalysis = true;
}

void Banner::onRequestChanged()
{
    if (m_state.isBusy())
        return m_analysisTimer.start();
    m_analysisTimer.stop();
    if (std::exchange(m_showsAnalysis, false))
        hide();
}

void Banner::paintEvent(QPaintEvent* /*event*/)
{
    const Colors& colors = Colors::fromPalette(palette());
    const QColor accent = m_isError ? colors.critical : colors.accent;
    QPainter painter(this);
    painter.fillRect(rect(), blendColors(colors.background, accent, 0.14));
    painter.fillRect(0, 0, 5, height(), accent);
}

} // namespace toposcope
