#pragma once

#include "ui/charts/export/chart_export.h"
#include "ui/window/report_view.h"

namespace toposcope {

/// Exports charts, rows and reports to files and to the clipboard. A load or an analysis can finish while a
/// dialog is open, so each export captures its data before it opens one.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(const ViewState& state, ReportView& view) : m_state(state), m_view(view) {}

    void exportChart();
    void exportRows();
    void exportFunctions();
    void exportPdf();
    void copyChart();
    void copySelectedRows() { copyRows(m_view.getTreePanel().getView().getSelectedThreads()); }
    void copyListedRows() { copyRows(m_view.getTreePanel().getView().getListedThreads()); }

signals:
    void succeeded(const QString& message);
    void warned(const QString& message);
    void failed(const QString& message);

private:
    /// Writes to `path`, which must not be one of `inputFiles`.
    using WriteFunction = std::function<void(const QString& path, const QStringList& inputFiles)>;

    /// Emits `failed` and returns null if the current chart has no data.
    std::unique_ptr<Chart> cloneCurrentChart();
    /// Returns the selected path, with the first of `suffixes` appended if it has none of them, or an empty
    /// string if the user cancels.
    QString promptForPath(const ViewSnapshot& snapshot, const QString& contentName,
                          const QStringList& suffixes);
    void saveToFile(const ViewSnapshot& snapshot, const QString& contentName, const QStringList& suffixes,
                    const WriteFunction& write);
    void copyRows(const std::vector<Index>& threads);
    /// Emits `warned` if `snapshot` has warnings. Rows cannot hold them without breaking CSV readers.
    void reportWarnings(const ViewSnapshot& snapshot);

    const ViewState& m_state;
    ReportView& m_view;
    ExportOptions m_options;
    QString m_format = "png";
    QString m_outputDirectory;
};

} // namespace toposcope
