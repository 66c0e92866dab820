#pragma once

#include "core/importers/common/column_mapping.h"

#include <QDialog>

#include <optional>

class QCheckBox;
class QComboBox;
class QLabel;
class QTableWidget;

namespace toposcope {

class ReportLoader;

/// Shows the first rows of a table and prompts for the role of each column.
class ColumnMappingDialog : public QDialog {
    Q_OBJECT

public:
    /// `ambiguity` is the reason why the table could not be imported, or empty if the user is correcting the
    /// current mapping.
    ColumnMappingDialog(TablePreview preview, const QString& ambiguity, QWidget* parent);

    /// Opens the dialog without blocking and, on acceptance, makes `loader` import the table with the new
    /// mapping.
    static void promptForMapping(const ColumnMappingError& mappingError, ReportLoader& loader,
                                 QWidget* parent);

    ColumnMapping getMapping() const;
    bool shouldSaveMapping() const;

private:
    QTableWidget* createTable();
    QWidget* createRoleCell(int column);
    QLayout* createOptionsRow();
    void showInferredMapping();
    void changeRole(int column);
    void refresh();
    std::optional<ColumnRole> getRole(int column) const;

    TablePreview m_preview;
    QList<QComboBox*> m_roleComboBoxes;
    QList<QComboBox*> m_unitComboBoxes;
    QTableWidget* m_table = nullptr;
    QComboBox* m_duplicateRoleComboBox = nullptr;
    QCheckBox* m_saveCheckBox = nullptr;
    QLabel* m_statusLabel = nullptr;
    QPushButton* m_openButton = nullptr;
};

} // namespace toposcope
