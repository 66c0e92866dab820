#include "ui/dialogs/export_dialog.h"

#include "core/util/format.h"
#include "ui/theme/style_primitives.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSpinBox>

#include <array>

namespace toposcope {
namespace {

using Unit = FigureSize::Unit;

constexpr QSize previewSize(600, 380);
constexpr int previewMargin = 12;

struct Preset {
    const char* label;
    const char* help;
    FigureSize size;
    double fontSize;
    int dpi;
};

constexpr std::array presets = {
    Preset{"Sc&reen", "1600 × 900 pixels, for a message or a web page", {}, 0, 0},
    Preset{"&One column", "85 × 60 mm with a font of 8 pt", {85, 60, Unit::Millimeters}, 8, 600},
    Preset{"Two &columns", "175 × 80 mm with a font of 8 pt", {175, 80, Unit::Millimeters}, 8, 600},
    Preset{"S&lide", "16:9 with a font of 12 pt", {10, 5.625, Unit::Inches}, 12, 192},
};

template <typename Widget>
Widget* createNamedWidget(const char* objectName, const QString& accessibleName)
{
    auto* widget = new Widget;
    widget->setObjectName(objectName);
    widget->setAccessibleName(accessibleName);
    return widget;
}

/// Configures `box` so that the value 0 means automatic.
template <typename SpinBox>
void configureAutoSpinBox(SpinBox& box, int maxValue, const QString& unit)
{
    box.setRange(0, maxValue);
    box.setSpecialValueText("Automatic");
    box.setSuffix(' ' + unit);
    box.setKeyboardTracking(false);
}

QString formatOutputSize(const FigureGeometry& geometry, bool isRaster)
{
    const QSize millimeters = geometry.getSize(Unit::Millimeters).toSize();
    const QString printSizeText = QString("%1 × %2 mm with a font of %3 pt")
                                      .arg(millimeters.width())
                                      .arg(millimeters.height())
                                      .arg(geometry.fontSize, 0, 'g', 3);
    return isRaster ? QString("%1 × %2 pixels at %3 dpi: %4")
                          .arg(geometry.getPixelSize().width())
                          .arg(geometry.getPixelSize().height())
                          .arg(qRound(geometry.dpi))
                          .arg(printSizeText)
                    : printSizeText + ", sharp at any size";
}

} // namespace

ExportDialog::ExportDialog(Chart& chart, const ExportOptions& options, const QString& format, QWidget* parent)
    : QDialog(parent), m_chart(chart), m_currentOptions(options), m_presets(new QButtonGroup(this)),
      m_width(createNamedWidget<QDoubleSpinBox>("width", "Width")),
      m_height(createNamedWidget<QDoubleSpinBox>("height", "Height")),
      m_unit(createNamedWidget<QComboBox>("unit", "Unit")),
      m_fontSize(createNamedWidget<QDoubleSpinBox>("fontSize", "Font size")),
      m_dpi(createNamedWidget<QSpinBox>("dpi", "Resolution")),
      m_hasTitle(new QCheckBox("Show the title and &notes")),
      m_title(createNamedWidget<QLineEdit>("title", "Title")),
      m_theme(createNamedWidget<QComboBox>("theme", "Theme")),
      m_format(createNamedWidget<QComboBox>("format", "Format")),
      m_grayscaleCheckBox(new QCheckBox("Preview in &grey")),
      m_preview(createNamedWidget<QLabel>("preview", "Preview")),
      m_statusLabel(createNamedWidget<QLabel>("outcome", "Result"))
{
    setWindowTitle("Export Chart");
    m_preview->setFixedSize(previewSize.grownBy(QMargins() + previewMargin));
    m_preview->setAlignment(Qt::AlignCenter);
    m_preview->setWordWrap(true);
    m_preview->setAutoFillBackground(true);
    QPalette previewPalette = palette();
    previewPalette.setColor(QPalette::Window, Colors::fromPalette(palette()).dimmed);
    m_preview->setPalette(previewPalette);

    auto* layout = new QGridLayout(this);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    layout->setHorizontalSpacing(space::wide);
    layout->addLayout(createPresetButtons(), 0, 0);
    layout->addWidget(m_preview, 1, 0);
    layout->addWidget(m_statusLabel, 2, 0);
    layout->addLayout(createForm(), 1, 1);
    layout->addWidget(createButtonBox(), 3, 0, 1, 2);

    m_format->setCurrentIndex(std::max(0, m_format->findData(format)));
    m_theme->setCurrentIndex(options.isDark ? 1 : 0);
    m_hasTitle->setChecked(options.hasTitle);
    m_title->setText(chart.getTitle());
    m_title->setPlaceholderText(chart.getTitle());
    m_title->setCursorPosition(0);
    connectFields();
    showSize(options);
}

QLayout* ExportDialog::createPresetButtons()
{
    auto* row = new QHBoxLayout;
    m_presets->setExclusive(false); // a custom size matches no preset
    for (const Preset& preset : presets) {
        auto* button = new QPushButton(preset.label);
        button->setObjectName(button->text().remove('&'));
        button->setToolTip(preset.help);
        button->setCheckable(true);
        button->setAutoDefault(false);
        m_presets->addButton(button, static_cast<int>(&preset - presets.data()));
        row->addWidget(button);
        connect(button, &QPushButton::clicked, this,
                [this, &preset] { showSize({preset.size, preset.fontSize, preset.dpi}); });
    }
    return row;
}

QLayout* ExportDialog::createForm()
{
    for (const QString suffix : {"png", "svg", "pdf"})
        m_format->addItem(suffix.toUpper(), suffix);
    m_unit->addItems({"Pixels", "Millimetres", "Inches"});
    m_theme->addItems({"Light", "Dark"});
    m_width->setKeyboardTracking(false);
    m_height->setKeyboardTracking(false);
    m_fontSize->setDecimals(1);
    configureAutoSpinBox(*m_fontSize, static_cast<int>(ExportOptions::maxFontSize), "pt");
    m_fontSize->setToolTip("Of the smallest text");
    configureAutoSpinBox(*m_dpi, ExportOptions::maxDpi, "dpi");
    m_dpi->setSingleStep(50);
    m_hasTitle->setToolTip("Leave them out for a figure that gets a caption of its own");
    m_title->setMinimumWidth(220);

    auto* form = new QFormLayout;
    form->setHorizontalSpacing(space::large);
    form->addRow("&Format", m_format);
    form->addRow("&Width", m_width);
    form->addRow("&Height", m_height);
    form->addRow("&Unit", m_unit);
    form->addRow("Font si&ze", m_fontSize);
    form->addRow("Resolut&ion", m_dpi);
    form->addRow("Th&eme", m_theme);
    form->addRow("&Title", m_title);
    form->addRow(QString(), m_hasTitle);
    form->addRow(QString(), m_grayscaleCheckBox);
    return form;
}

QWidget* ExportDialog::createButtonBox()
{
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel, this);
    m_saveButton = buttons->addButton("&Save…", QDialogButtonBox::AcceptRole);
    m_saveButton->setDefault(true);
    m_saveCsvButton = buttons->addButton("Save Nu&mbers as CSV…", QDialogButtonBox::ResetRole);
    m_saveCsvButton->setObjectName("saveNumbers");
    connect(buttons, &QDialogButtonBox::accepted, this, [this] {
        // Return both commits an edit and activates the default button, which that edit may have disabled.
        if (m_saveButton->isEnabled())
            accept();
    });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_saveCsvButton, &QPushButton::clicked, this, [this] {
        m_isCsvRequested = true;
        accept();
    });
    return buttons;
}

void ExportDialog::connectFields()
{
    for (QDoubleSpinBox* box : {m_width, m_height, m_fontSize})
        connect(box, &QDoubleSpinBox::valueChanged, this, &ExportDialog::refresh);
    for (QComboBox* box : {m_theme, m_format})
        connect(box, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    for (QCheckBox* box : {m_hasTitle, m_grayscaleCheckBox})
        connect(box, &QCheckBox::toggled, this, &ExportDialog::refresh);
    connect(m_dpi, &QSpinBox::valueChanged, this, &ExportDialog::refresh);
    connect(m_title, &QLineEdit::textChanged, this, &ExportDialog::refresh);
    connect(m_unit, &QComboBox::activated, this, &ExportDialog::changeUnit);
}

ExportOptions ExportDialog::getOptions() const
{
    return {.size = {m_width->value(), m_height->value(), static_cast<Unit>(m_unit->currentIndex())},
            .fontSize =
                m_fontSize->value() > 0 ? std::max(m_fontSize->value(), ExportOptions::minFontSize) : 0,
            .dpi = m_dpi->value() > 0 ? std::max(m_dpi->value(), ExportOptions::minDpi) : 0,
            .isDark = m_theme->currentIndex() == 1,
            .hasTitle = m_hasTitle->isChecked(),
            .title = escapeUnprintable(m_title->text())};
}

QString ExportDialog::getFormat() const
{
    return m_format->currentData().toString();
}

void ExportDialog::showSize(const ExportOptions& options)
{
    {
        const QScopedValueRollback updateGuard(m_isUpdatingFields, true);
        const auto unit = static_cast<std::size_t>(options.size.unit);
        m_unit->setCurrentIndex(static_cast<int>(unit));
        for (QDoubleSpinBox* box : {m_width, m_height}) {
            box->setDecimals(std::array{0, 1, 3}.at(unit));
            box->setRange(1, 99'999);
            box->setSingleStep(std::array{100.0, 5.0, 0.25}.at(unit));
            box->setSuffix(std::array{" px", " mm", " in"}.at(unit));
        }
        m_width->setValue(options.size.width);
        m_height->setValue(options.size.height);
        m_fontSize->setValue(options.fontSize);
        m_dpi->setValue(options.dpi);
    }
    refresh();
}

/// Converts the size fields to the new unit without changing the figure.
void ExportDialog::changeUnit()
{
    const FigureGeometry geometry = FigureGeometry::fromOptions(m_currentOptions);
    const auto unit = static_cast<Unit>(m_unit->currentIndex());
    const QSizeF size = geometry.getSize(unit);
    if (unit != m_currentOptions.size.unit)
        showSize({{size.width(), size.height(), unit}, m_currentOptions.fontSize, qRound(geometry.dpi)});
}

void ExportDialog::refresh()
{
    if (m_isUpdatingFields)
        return;
    m_currentOptions = getOptions();
    for (const Preset& preset : presets)
        m_presets->button(static_cast<int>(&preset - presets.data()))
            ->setChecked(preset.size == m_currentOptions.size &&
                         preset.fontSize == m_currentOptions.fontSize);
    const bool isRaster = getFormat() == u"png";
    m_title->setEnabled(m_currentOptions.hasTitle);
    m_dpi->setEnabled(isRaster || m_currentOptions.size.unit == Unit::Pixels);

    const QString errorMessage = validateExportOptions(m_currentOptions, isRaster);
    m_saveButton->setEnabled(errorMessage.isEmpty());
    m_saveCsvButton->setEnabled(errorMessage.isEmpty());
    m_statusLabel->setText(errorMessage.isEmpty()
                               ? formatOutputSize(FigureGeometry::fromOptions(m_currentOptions), isRaster)
                               : QString());
    if (errorMessage.isEmpty())
        showPreview();
    else
        m_preview->setText(capitalize(errorMessage) + '.');
}

void ExportDialog::showPreview()
{
    QImage image = renderChartPreview(m_chart, m_currentOptions, previewSize * devicePixelRatio());
    if (m_grayscaleCheckBox->isChecked())
        image.convertTo(QImage::Format_Grayscale8);
    image.setDevicePixelRatio(devicePixelRatio());
    m_preview->setPixmap(QPixmap::fromImage(image));
}

} // namespace toposcope
