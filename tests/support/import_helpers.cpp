#include "tests/support/import_helpers.h"

#include "core/importers/loader.h"
#include "core/io/read_error.h"

#include <QBuffer>

namespace toposcope::test {

Report loadText(const std::string& text)
{
    QBuffer buffer;
    buffer.setData(QByteArray::fromStdString(text));
    buffer.open(QIODevice::ReadOnly);
    Progress progress;
    return loadReport(buffer, "input", progress);
}

Report loadPath(const QString& path)
{
    Progress progress;
    return loadReport(path, progress);
}

Run loadSample(const SampleRun& sample, bool withCategories, const ReportStyle& style)
{
    if (!withCategories)
        return std::move(loadText(createCopiedText(sample, TextFormat::Tabs, style)).runs.front());
    return std::move(
        loadPath(TemporaryDirectory(createExperiment({&sample, 1}, style)).getPath()).runs.front());
}

std::string captureReadError(const std::function<void()>& read)
{
    try {
        read();
    } catch (const ReadError& error) {
        return error.what();
    }
    return {};
}

std::string getTextError(const std::string& text)
{
    return captureReadError([&] { loadText(text); });
}

std::string joinMessages(const Run& run, Diagnostic::Severity severity)
{
    return run.diagnostics.getMessages(severity).join('\n').toStdString();
}

std::string joinMessages(const Run& run)
{
    std::string text;
    for (const Diagnostic& diagnostic : run.diagnostics)
        text += diagnostic.message.toStdString() + '\n';
    return text;
}

std::string loadMessages(const std::string& text)
{
    return joinMessages(loadText(text).runs.at(0));
}

std::string replaceAll(const std::string& text, const std::string& searchText, const std::string& replacement)
{
    return QByteArray::fromStdString(text).replace(searchText, replacement).toStdString();
}

std::string readFile(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
}

} // namespace toposcope::test
