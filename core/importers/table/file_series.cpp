#include "core/importers/table/file_series.h"

#include "core/importers/table/schema/headings.h"
#include "core/importers/table/schema/name_tokens.h"
#include "core/io/limits.h"
#include "core/util/format.h"

#include <QBuffer>
#include <QRegularExpression>

#include <ranges>

namespace toposcope {
namespace {

struct NumberedSeries {
    QString prefixWord; ///< the word before the number
    std::map<qint64, QString> names;

    bool isContiguousFrom(qint64 first) const
    {
        return names.begin()->first == first && names.rbegin()->first == first + std::ssize(names) - 1;
    }
};

/// Groups `names` that differ only in one number: the one after a worker keyword such as "rank", or else the
/// last.
std::vector<NumberedSeries> groupIntoSeries(const QStringList& names)
{
    static const QRegularExpression numberPattern(R"((\p{Lu}?\p{Ll}*)[-_. ]?(\d{1,9})(?!\d))");
    std::map<QString, NumberedSeries> seriesByPattern;
    for (const QString& name : names) {
        QRegularExpressionMatch selectedMatch;
        for (const QRegularExpressionMatch& match : numberPattern.globalMatch(name)) {
            if (!selectedMatch.hasMatch() || !NameTokens(selectedMatch.captured(1)).isWorkerName())
                selectedMatch = match;
        }
        if (!selectedMatch.hasMatch() || isMetadataPath('/' + name))
            continue;
        // Each rank may also include its host or PID in the file name.
        QString pattern =
            QString(name).replace(selectedMatch.capturedStart(2), selectedMatch.capturedLength(2), "/");
        if (NameTokens(selectedMatch.captured(1)).isWorkerName()) {
            static const QRegularExpression digitsPattern(R"(\d+)");
            const QString generalizedPattern = QString(pattern).remove(digitsPattern);
            pattern =
                seriesByPattern[generalizedPattern].names.contains(selectedMatch.captured(2).toLongLong())
                    ? generalizedPattern + '/'
                    : generalizedPattern;
        }
        NumberedSeries& series = seriesByPattern[pattern];
        series.prefixWord = selectedMatch.captured(1).toLower();
        series.names[selectedMatch.captured(2).toLongLong()] = name;
    }
    std::vector<NumberedSeries> result;
    for (const auto& [pattern, series] : seriesByPattern) {
        if (series.names.size() > 1)
            result.push_back(series);
    }
    return result;
}

/// Captures the header and first row of the first table in a text.
class FirstTableProbe final : public TableSink {
public:
    void beginTable(const TableHeader& tableHeader) override
    {
        header = header.names.isEmpty() ? tableHeader : header;
    }
    void addRow(const Row& row) override
    {
        if (firstRow.empty())
            firstRow.assign(row.cells.begin(), row.cells.end());
    }
    void addDiagnostic(const Diagnostic& /*diagnostic*/) override {}

    TableHeader header;
    std::vector<std::string> firstRow;
};

FirstTableProbe probeFirstTable(const FileSystem& fileSystem, const QString& path,
                                const ImportOptions& options, const TextContext& context)
{
    FirstTableProbe result;
    Progress progress;
    try {
        fileSystem.readFiles({path}, progress, [&](const QString&, QIODevice& file) {
            QBuffer prefixBuffer;
            prefixBuffer.setData(file.read(limits::mebibyte));
            prefixBuffer.open(QIODevice::ReadOnly);
            TextInput input(prefixBuffer, progress);
            scanText(input, options, result, context);
        });
    } catch (const ReadError&) {
        // Data read before the error is still usable. A real error is reported when the file is imported.
        return result;
    }
    return result;
}

FileSeries buildFileSeries(const FileSystem& fileSystem, const QString& directory,
                           const NumberedSeries& series, const QString& innerName,
                           const ImportOptions& options)
{
    const NameTokens prefixTokens(series.prefixWord);
    const bool hasKeyPrefix =
        prefixTokens.isWorkerName() || prefixTokens.getHeadCategory() == TokenCategory::Step;
    const bool isStudy = prefixTokens.hasHeadCategory(
        {TokenCategory::Run, TokenCategory::Setting, TokenCategory::WorkerCount, TokenCategory::Number});
    const auto getPath = [&](const QString& name) {
        return joinPath(directory, innerName.isEmpty() ? name : joinPath(name, innerName));
    };
    const QString firstPath = getPath(series.names.begin()->second);
    // An unlabeled number sequence from 0 is a rank. One from 1 is a rank only if the file has no worker
    // column.
    const FirstTableProbe plainProbe = probeFirstTable(fileSystem, firstPath, options, {});
    const bool hasWorkerColumn =
        computeHeaderConfidence(plainProbe.header, plainProbe.firstRow, {}) == HeaderConfidence::High;
    const bool addsColumn =
        hasKeyPrefix ||
        (!isStudy && (series.isContiguousFrom(0) || (series.isContiguousFrom(1) && !hasWorkerColumn)));
    FileSeries files;
    for (const auto& [number, name] : series.names) {
        TextContext& context = files[getPath(name)];
        context = {fileSystem.getDisplayName(getPath(name)), escapeUnprintable(name), {}, isStudy};
        if (addsColumn)
            context.column = {hasKeyPrefix ? series.prefixWord : "rank", std::to_string(number)};
    }
    const FirstTableProbe contextProbe = probeFirstTable(fileSystem, firstPath, options, files[firstPath]);
    const bool isSingleValue =
        contextProbe.header.implicitColumnCount > 0 && contextProbe.firstRow.size() == 2 &&
        (hasKeyPrefix || NameTokens(getFileName(firstPath)).hasCategory(TokenCategory::Time));
    return isSingleValue || computeHeaderConfidence(contextProbe.header, contextProbe.firstRow,
                                                    options.columns) == HeaderConfidence::High
               ? files
               : FileSeries();
}

} // namespace

FileSeries findFileSeries(const FileSystem& fileSystem, const QString& directory, const QStringList& files,
                          const ImportOptions& options)
{
    constexpr std::size_t maxCandidateCount = 12;
    std::vector<std::pair<NumberedSeries, QString>> candidates;
    for (const NumberedSeries& series : groupIntoSeries(files))
        candidates.emplace_back(series, QString());
    for (const NumberedSeries& series : groupIntoSeries(fileSystem.listSubdirectories(directory))) {
        QStringList innerName = NameTokens(series.prefixWord).isWorkerName()
                                    ? fileSystem.listFiles(joinPath(directory, series.names.begin()->second))
                                    : QStringList();
        innerName.sort();
        for (const QString& name : innerName.mid(0, maxCandidateCount))
            candidates.emplace_back(series, name);
    }
    std::ranges::stable_sort(candidates, std::greater(), [](const auto& candidate) {
        const auto& [series, innerName] = candidate;
        return std::pair(
            NameTokens(series.names.begin()->second + ' ' + innerName).hasCategory(TokenCategory::Time),
            series.names.size());
    });
    for (const auto& [series, innerName] : candidates | std::views::take(maxCandidateCount)) {
        if (FileSeries seriesFiles = buildFileSeries(fileSystem, directory, series, innerName, options);
            !seriesFiles.empty())
            return seriesFiles;
    }
    return {};
}

} // namespace toposcope
