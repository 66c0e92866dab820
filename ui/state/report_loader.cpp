#include "ui/state/report_loader.h"

#include "core/analysis/functions/frame_search.h"
#include "core/importers/importer.h"
#include "core/importers/loader.h"
#include "core/io/read_error.h"
#include "core/util/format.h"
#include "ui/state/preferences.h"

#include <QBuffer>
#include <QFile>
#include <QFileInfo>

namespace toposcope {

namespace {

RunRef findRunOrDefault(const std::shared_ptr<const Report>& report, const QString& runName)
{
    return {report, report->findRun(runName).value_or(report->getDefaultRunIndex())};
}

/// Returns `request` with its source report replaced by `report`. Runs are matched by name. A comparison
/// within the report ends if its baseline run no longer exists.
SnapshotRequest createReloadRequest(SnapshotRequest request, const std::shared_ptr<const Report>& report)
{
    if (request.baseline.report == request.source.report) {
        const std::optional<std::size_t> index = report->findRun(request.baseline.getRun().name);
        request.baseline = index ? RunRef{report, *index} : RunRef();
    }
    request.source = findRunOrDefault(report, request.source.getRun().name);
    return request;
}

/// Returns a message if the report lacks the run or the metric in `options`, or else an empty string.
QString formatUnusedOption(const OpenOptions& options, const ViewSnapshot& snapshot)
{
    if (!options.run.isEmpty() && !snapshot.getReport().findRun(options.run))
        return "The report has no run \"" + escapeUnprintable(options.run) + "\". Showing \"" +
               snapshot.getRun().name + "\".";
    const QString& metricKey = options.analysis.metricKey;
    if (!metricKey.isEmpty() && snapshot.showsPrimaryMetric() && metricKey != snapshot.column->metric.key)
        return (isFrameKey(metricKey) ? QString("--function matches no single function or loop of this run")
                                      : "The run has no metric \"" + escapeUnprintable(metricKey) + '"') +
               ". Showing " + snapshot.column->metric.formatInlineLabel() + '.';
    return {};
}

} // namespace

std::vector<Example> getExamples()
{
    std::vector<Example> result = {
        {getExamplePath(), "Stragglers", "One thread and one rank hold a hybrid run back", "histogram"},
        {":/examples/code.tar.xz", "Uneven code", "One loop is slow on a few ranks", "code"},
        {":/examples/machine.tar.xz", "A slow socket", "The slow threads share their hardware", "machine"},
        {":/examples/scaling.tar.xz", "A scaling study", "From 1 to 128 cores, in several splits", "runs"},
    };
    std::erase_if(result, [](const Example& example) { return !QFile::exists(example.path); });
    return result;
}

QString getExamplePath()
{
    return ":/example.tar.gz";
}

ReportLoader::ReportLoader(ViewState& state, OpenOptions initialOptions)
    : m_state(state), m_initialOptions(std::move(initialOptions))
{
    connect(&state, &ViewState::changed, this, &ReportLoader::watchInputs);
}

ReportLoader::Input ReportLoader::createPathInput(const QString& path)
{
    return {QFileInfo(path).fileName(), [path](Progress& progress, const ImportOptions& importOptions) {
                return loadReport(path, progress, importOptions);
            }};
}

ReportLoader::Input ReportLoader::getCurrentInput() const
{
    const Report& report = *m_state.getLatestRequest().source.report;
    const auto it = m_inputs.find(&report);
    return it == m_inputs.end() ? createPathInput(report.path) : it->second;
}

void ReportLoader::open(const QString& path, const QString& view)
{
    openInput(createPathInput(path), view);
}

void ReportLoader::openText(const QString& text)
{
    const auto loadInput = [bytes = text.toUtf8()](Progress& progress, const ImportOptions& importOptions) {
        QBuffer buffer;
        buffer.setData(bytes);
        buffer.open(QIODevice::ReadOnly);
        progress.addExpectedBytes(bytes.size());
        return loadReport(buffer, "Pasted text", progress, importOptions);
    };
    openInput({"the pasted text", loadInput}, {});
}

void ReportLoader::openInput(Input input, const QString& view)
{
    OpenOptions options = m_state.getSnapshot() ? OpenOptions() : m_initialOptions;
    options.view = view;
    input.columnMapping = options.columnMapping;
    startLoading({std::move(input), Mode::Open, options});
}

void ReportLoader::openForComparison(const QString& path)
{
    Input input = createPathInput(path);
    input.columnMapping = m_comparisonMapping;
    startLoading({std::move(input), Mode::Compare});
}

void ReportLoader::reload()
{
    if (canReload())
        startLoading({getCurrentInput(), Mode::Reload});
}

void ReportLoader::requestColumnMapping()
{
    startLoading({getCurrentInput(), Mode::Reload}, /*requestsColumnMapping=*/true);
}

void ReportLoader::retryWithMapping(const ColumnMapping& columnMapping)
{
    m_pendingRequest.input.columnMapping = columnMapping;
    if (m_pendingRequest.input.load)
        startLoading(m_pendingRequest);
}

void ReportLoader::cancel()
{
    m_job.cancel();
    emit busyChanged();
}

bool ReportLoader::canReload() const
{
    return m_state.getSnapshot() && !m_state.getLatestRequest().source.report->path.isEmpty();
}

bool ReportLoader::canMapColumns() const
{
    return m_state.getSnapshot() && std::ranges::any_of(getImporters(), [this](const Importer* importer) {
               const Importer::Info info = importer->getInfo();
               return info.usesColumnMapping && info.key == m_state.getSnapshot().getRun().formatKey;
           });
}

void ReportLoader::startLoading(Request request, bool requestsColumnMapping)
{
    ImportOptions importOptions;
    importOptions.columns = request.input.columnMapping;
    importOptions.savedColumnMappings = Preferences().getSavedColumnMappings();
    importOptions.forcesColumnPrompt = requestsColumnMapping;

    const SnapshotRequest& current = m_state.getLatestRequest();
    const auto loadAndAnalyze = [request, importOptions, current](Progress& progress) {
        const auto report = std::make_shared<const Report>(request.input.load(progress, importOptions));
        const SnapshotRequest snapshotRequest =
            request.mode == Mode::Reload ? createReloadRequest(current, report)
            : request.mode == Mode::Compare
                ? SnapshotRequest{findRunOrDefault(report, {}), current.source, current.options}
                : SnapshotRequest{
                      findRunOrDefault(report, request.options.run), {}, request.options.analysis};
        return ViewSnapshot::compute(snapshotRequest, {}, progress.getStopToken());
    };
    m_pendingRequest = std::move(request);
    m_loadingName = escapeUnprintable(m_pendingRequest.input.name);
    m_job.start(loadAndAnalyze, [this, startRequest = current](std::future<ViewSnapshot>& result) {
        finishLoading(result, startRequest);
    });
    emit busyChanged();
}

void ReportLoader::finishLoading(std::future<ViewSnapshot>& result, const SnapshotRequest& startRequest)
{
    try {
        ViewSnapshot snapshot = result.get();
        const Request request = std::exchange(m_pendingRequest, {});
        const SnapshotRequest latestRequest = m_state.getLatestRequest();
        const std::shared_ptr<const Report> report = snapshot.request.source.report;
        const QString unusedOptionMessage = formatUnusedOption(request.options, snapshot);
        showSnapshot(std::move(snapshot), request);
        // Keeps the choices that the user made during the load.
        if (request.mode == Mode::Reload && latestRequest != startRequest &&
            latestRequest.source.report == startRequest.source.report)
            m_state.updateRequest(
                [&](SnapshotRequest& next) { next = createReloadRequest(latestRequest, report); });
        else if (request.mode != Mode::Open && latestRequest.options != startRequest.options)
            m_state.setOptions(latestRequest.options);
        emit busyChanged();
        if (!unusedOptionMessage.isEmpty())
            emit failed(unusedOptionMessage);
    } catch (const ColumnMappingError& mappingError) {
        m_lastError = mappingError.getMessage();
        emit busyChanged();
        emit columnMappingRequired(mappingError);
    } catch (const std::exception& error) {
        m_lastError = QString::fromUtf8(error.what());
        emit busyChanged();
        emit failed(m_lastError);
    }
}

void ReportLoader::showSnapshot(ViewSnapshot snapshot, const Request& request)
{
    std::erase_if(m_inputs,
                  [&](const auto& entry) { return entry.first != snapshot.request.baseline.report.get(); });
    m_inputs[snapshot.request.source.report.get()] = request.input;
    if (request.mode == Mode::Open)
        m_comparisonMapping = request.options.columnMapping;
    if (request.mode == Mode::Reload)
        m_state.reloadSnapshot(std::move(snapshot));
    else
        m_state.openSnapshot(std::move(snapshot));
    if (!request.options.view.isEmpty())
        m_state.showView(request.options.view);
}

void ReportLoader::watchInputs()
{
    constexpr qsizetype maxWatchedFileCount = 32; // file watches are a limited system resource
    const std::shared_ptr<const Report>& report = m_state.getSnapshot().request.source.report;
    if (std::exchange(m_watchedReport, report) == report)
        return;
    m_watcher.reset();
    const QStringList files = report->inputFiles.mid(0, maxWatchedFileCount);
    if (files.isEmpty())
        return;
    m_watcher = std::make_unique<QFileSystemWatcher>(files);
    connect(m_watcher.get(), &QFileSystemWatcher::fileChanged, this, &ReportLoader::changedOnDisk);
}

} // namespace toposcope
