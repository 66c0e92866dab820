#pragma once

#include "core/importers/import_options.h"
#include "ui/state/background_job.h"
#include "ui/state/view_state.h"

#include <QFileSystemWatcher>
#include <QString>

#include <map>
#include <vector>

namespace toposcope {

/// A built-in synthetic report.
struct Example {
    QString path;
    QString title;
    QString description;
    QString view; ///< key of the view that it demonstrates
};

std::vector<Example> getExamples();

/// The initial view settings of a report. An empty name selects the report's default.
struct OpenOptions {
    QString run = {};
    QString view = {};
    AnalysisOptions analysis = {};
    ColumnMapping columnMapping = {};
};

/// Returns the path of the built-in example.
QString getExamplePath();

/// Loads and analyzes reports in the background and passes them to `ViewState`. On failure, the current
/// report stays open.
class ReportLoader : public QObject {
    Q_OBJECT

public:
    /// `initialOptions` apply to the first report that opens.
    ReportLoader(ViewState& state, OpenOptions initialOptions);

    /// `view` is the key of the view to show; empty selects it automatically.
    void open(const QString& path, const QString& view = {});
    void openText(const QString& text);
    /// Opens `path` with the current analysis options, and compares it with the current run as the baseline.
    void openForComparison(const QString& path);
    /// Reads the current report again, keeping the run, the baseline and the analysis options.
    void reload();
    void cancel();
    /// Reloads the open table only to emit `columnMappingRequired` with its current mapping.
    void requestColumnMapping();
    /// Repeats the pending request with `columnMapping`, in response to `columnMappingRequired`.
    void retryWithMapping(const ColumnMapping& columnMapping);

    bool canReload() const;
    /// Returns true if the importer of the current run takes a column mapping.
    bool canMapColumns() const;
    bool isBusy() const { return m_job.isRunning(); }
    double getProgressFraction() const { return m_job.getProgressFraction(); }
    const QString& getLoadingName() const { return m_loadingName; }
    const QString& getLastError() const { return m_lastError; }
    void finishIfReady(std::chrono::milliseconds timeout) { m_job.finishIfReady(timeout); }

signals:
    void busyChanged();

    void failed(const QString& message);
    void columnMappingRequired(const toposcope::ColumnMappingError& mappingError);
    void changedOnDisk();

private:
    using LoadFunction = std::function<Report(Progress&, const ImportOptions&)>;
    /// Describes how to read a report again.
    struct Input {
        QString name;
        LoadFunction load;
        ColumnMapping columnMapping = {};
    };

    enum class Mode { Open, Compare, Reload };

    struct Request {
        Input input;
        Mode mode = Mode::Open;
        OpenOptions options = {};
    };

    static Input createPathInput(const QString& path);
    Input getCurrentInput() const;
    void openInput(Input input, const QString& view);
    void startLoading(Request request, bool requestsColumnMapping = false);
    void finishLoading(std::future<ViewSnapshot>& result, const SnapshotRequest& startRequest);
    void showSnapshot(ViewSnapshot snapshot, const Request& request);
    void watchInputs();

    ViewState& m_state;
    OpenOptions m_initialOptions;
    /// The mapping from the command line. It also applies to a report that is compared with the first.
    ColumnMapping m_comparisonMapping;
    BackgroundJob<ViewSnapshot> m_job;
    Request m_pendingRequest;                ///< the most recent request, until it succeeds
    std::map<const Report*, Input> m_inputs; ///< of the current report and its baseline
    QString m_loadingName;
    QString m_lastError;
    std::shared_ptr<const Report> m_watchedReport;
    std::unique_ptr<QFileSystemWatcher> m_watcher;
};

} // namespace toposcope
