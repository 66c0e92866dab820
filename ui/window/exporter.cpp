#include "ui/window/exporter.h"

#include "core/report/writers/csv_writer.h"
#include "core/report/writers/function_writer.h"
#include "core/report/writers/output_file.h"
#include "core/util/format.h"
#include "ui/charts/export/pdf_report.h"
#include "ui/dialogs/export_dialog.h"

#include <QBuffer>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMessageBox>
#include <QRegularExpression>

namespace toposcope {
namespace {

bool confirmOverwrite(const QString& path, QWidget& parent)
{
    QMessageBox messageBox(QMessageBox::Warning, "Export",
                           escapeUnprintable(QFileInfo(path).fileName()) + " already exists. Replace it?",
                           QMessageBox::Yes | QMessageBox::No, &parent);
    messageBox.setTextFormat(Qt::PlainText);
    messageBox.setDefaultButton(QMessageBox::No);
    return messageBox.exec() == QMessageBox::Yes;
}

void writeThreadRows(QIODevice& output, const ViewSnapshot& snapshot, std::span<const Index> threads,
                     char separator)
{
    ThreadTableWriter(output, std::array{&snapshot.getRun()}, separator).write(*snapshot.analysis, threads);
}

} // namespace

void Exporter::exportChart()
{
    const std::unique_ptr<Chart> chart = cloneCurrentChart();
    if (!chart)
        return;
    const ViewSnapshot snapshot = m_state.getSnapshot();
    const QString contentName = m_view.getViewTabs().getChartKind().key;
    ExportDialog dialog(*chart, m_options, m_format, &m_view);
    if (dialog.exec() != QDialog::Accepted)
        return;
    const ExportOptions options = dialog.getOptions();
    m_format = dialog.getFormat();
    m_options = options;
    m_options.title.clear(); // the title applies only to this chart
    const QStringList suffixes =
        dialog.isCsvRequested() ? QStringList{"csv"} : QStringList{m_format, "png", "svg", "pdf"};
    saveToFile(snapshot, contentName, suffixes, [&](const QString& path, const QStringList& inputFiles) {
        toposcope::exportChart(*chart, path, options, inputFiles);
    });
}

void Exporter::exportRows()
{
    const ViewSnapshot snapshot = m_state.getSnapshot();
    const std::vector<Index> threads = m_view.getTreePanel().getView().getListedThreads();
    saveToFile(snapshot, "threads", {"csv"}, [&](const QString& path, const QStringList& inputFiles) {
        writeFile(path, inputFiles, [&](QIODevice& file) { writeThreadRows(file, snapshot, threads, ','); });
    });
}

void Exporter::exportFunctions()
{
    const ViewSnapshot snapshot = m_state.getSnapshot();
    saveToFile(snapshot, "functions", {"csv"}, [&](const QString& path, const QStringList& inputFiles) {
        writeFile(path, inputFiles, [&](QIODevice& file) {
            CsvWriter csv(file);
            writeFunctionsCsv(csv, *snapshot.analysis);
        });
    });
}

void Exporter::exportPdf()
{
    const ViewSnapshot snapshot = m_state.getSnapshot();
    saveToFile(snapshot, "report", {"pdf"}, [&](const QString& path, const QStringList& inputFiles) {
        exportPdfReport(snapshot, path, inputFiles);
    });
}

void Exporter::copyChart()
{
    if (const std::unique_ptr<Chart> chart = cloneCurrentChart()) {
        if (const QString errorMessage = validateExportOptions(m_options, true); !errorMessage.isEmpty())
            return emit failed(capitalize(errorMessage));
        QGuiApplication::clipboard()->setImage(renderChart(*chart, m_options));
        emit succeeded("Copied the chart.");
    }
}

std::unique_ptr<Chart> Exporter::cloneCurrentChart()
{
    std::unique_ptr<Chart> chart = m_view.getViewTabs().cloneChart();
    if (chart->getMissingDataMessage().isEmpty())
        return chart;
    emit failed(chart->getMissingDataMessage());
    return nullptr;
}

QString Exporter::promptForPath(const ViewSnapshot& snapshot, const QString& contentName,
                                const QStringList& suffixes)
{
    static const QRegularExpression unsafeCharacters(R"([^\p{L}\p{N}]+)");
    const QString stem =
        snapshot.getCurrentTitle().left(60).split(unsafeCharacters, Qt::SkipEmptyParts).join('-');
    const QString& suffix = suffixes.first();
    QString path = QDir(m_outputDirectory).absoluteFilePath(stem + '-' + contentName + '.' + suffix);
    while (true) {
        // With a default suffix, a native dialog would confirm overwriting one file and return another.
        path = QFileDialog::getSaveFileName(&m_view, "Export", path,
                                            suffix.toUpper() + " files (*." + suffix + ')');
        if (path.isEmpty() || suffixes.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive))
            return path;
        path += '.' + suffix;
        if (!QFileInfo::exists(path) || confirmOverwrite(path, m_view))
            return path;
    }
}

void Exporter::saveToFile(const ViewSnapshot& snapshot, const QString& contentName,
                          const QStringList& suffixes, const WriteFunction& write)
{
    const QString path = promptForPath(snapshot, contentName, suffixes);
    if (path.isEmpty())
        return;
    m_outputDirectory = QFileInfo(path).absolutePath();
    try {
        write(path, snapshot.getInputFiles() + m_state.getSnapshot().getInputFiles());
        emit succeeded("Saved " + escapeUnprintable(path));
        if (path.endsWith(".csv", Qt::CaseInsensitive))
            reportWarnings(snapshot);
    } catch (const WriteError& error) {
        emit failed(capitalize(error.what()));
    }
}

void Exporter::copyRows(const std::vector<Index>& threads)
{
    QBuffer text;
    text.open(QIODevice::WriteOnly);
    writeThreadRows(text, m_state.getSnapshot(), threads, '\t');
    QGuiApplication::clipboard()->setText(QString::fromUtf8(text.data()));
    emit succeeded("Copied " + formatCount(std::ssize(threads), "thread") + '.');
    reportWarnings(m_state.getSnapshot());
}

void Exporter::reportWarnings(const ViewSnapshot& snapshot)
{
    constexpr qsizetype maxMessageCount = 3;
    QStringList messages;
    for (const Diagnostic& warning : selectWarnings(collectDiagnostics(snapshot)))
        messages << warning.message;
    if (messages.isEmpty())
        return;
    emit warned("The exported rows are subject to " + formatCount(messages.size(), "warning") + ": " +
                messages.mid(0, maxMessageCount).join(' ') + (messages.size() > maxMessageCount ? " …" : ""));
}

} // namespace toposcope
