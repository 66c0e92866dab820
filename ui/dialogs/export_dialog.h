#pragma once

#include "ui/charts/export/chart_export.h"

#include <QDialog>

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace toposcope {

/// Prompts for the size, title and format of an exported chart, and shows a preview.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    /// `format` is the initially selected format.
    ExportDialog(Chart& chart, const ExportOptions& options, const QString& format, QWidget* parent);

    ExportOptions getOptions() const;
    /// Returns "png", "svg" or "pdf".
    QString getFormat() const;
    /// Returns true if the user requested the chart data as CSV instead of an image.
    bool isCsvRequested() const { return m_isCsvRequested; }

private:
    QLayout* createPresetButtons();
    QLayout* createForm();
    QWidget* createButtonBox();
    void connectFields();

    void showSize(const ExportOptions& options);
    void changeUnit();
    void refresh();
    void showPreview();

    Chart& m_chart;
    ExportOptions m_currentOptions;
    bool m_isUpdatingFields = false;
    bool m_isCsvRequested = false;

    QButtonGroup* m_presets;
    QDoubleSpinBox* m_width;
    QDoubleSpinBox* m_height;
    QComboBox* m_unit;
    QDoubleSpinBox* m_fontSize;
    QSpinBox* m_dpi;
    QCheckBox* m_hasTitle;
    QLineEdit* m_title;
    QComboBox* m_theme;
    QComboBox* m_format;
    QCheckBox* m_grayscaleCheckBox;
    QLabel* m_preview;
    QLabel* m_statusLabel;
    QPushButton* m_saveButton = nullptr;
    QPushButton* m_saveCsvButton = nullptr;
};

} // namespace toposcope
