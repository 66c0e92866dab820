#include "core/io/source_code.h"

#include "core/io/read_error.h"
#include "core/util/format.h"

#include <QDirIterator>
#include <QFile>
#include <QFileInfo>

#include <algorithm>

namespace toposcope {
namespace {

/// Returns the number of trailing path components that `components` and `path` have in common.
qsizetype countCommonSuffix(const QStringList& components, const QString& path)
{
    const QStringList pathComponents = path.split('/');
    return std::mismatch(components.rbegin(), components.rend(), pathComponents.rbegin(),
                         pathComponents.rend())
               .first -
           components.rbegin();
}

QStringList searchDirectoryTree(const QString& root, const QStringList& components, Progress& progress)
{
    QStringList bestMatches;
    qsizetype maxSuffixLength = 1;
    QDirIterator entries(root, QDir::Files | QDir::Dirs | QDir::NoDotAndDotDot, QDirIterator::Subdirectories);
    for (int visitedCount = 0; visitedCount < maxSearchedFileCount && entries.hasNext(); ++visitedCount) {
        progress.advance(0);
        const QString path = entries.next();
        if (entries.fileName() != components.back() || !entries.fileInfo().isFile())
            continue;
        const qsizetype suffixLength = countCommonSuffix(components, path);
        if (suffixLength > maxSuffixLength)
            bestMatches.clear();
        maxSuffixLength = std::max(maxSuffixLength, suffixLength);
        if (suffixLength == maxSuffixLength)
            bestMatches << path;
    }
    bestMatches.sort();
    return bestMatches;
}

} // namespace

QStringList findSourceFiles(const QString& file, const QString& root, Progress& progress)
{
    QStringList matches =
        root.isEmpty() ? QStringList() : searchDirectoryTree(root, file.split('/'), progress);
    if (const QFileInfo fileInfo(file); matches.isEmpty() && fileInfo.exists())
        matches << fileInfo.absoluteFilePath();
    return matches;
}

QStringList readSourceLines(const QString& path)
{
    // Opening a pipe or a device could block, and kernel pseudo-files report size 0.
    const QFileInfo info(path);
    if (!info.isFile() || info.size() == 0)
        throw ReadError("the file is empty or not a regular file").withFileName(path);
    if (info.size() > maxSourceFileBytes)
        throw ReadError("the file is larger than the limit of " + formatByteCount(maxSourceFileBytes))
            .withFileName(path);
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly | QIODevice::Text))
        throw ReadError(file.errorString()).withFileName(path);
    const QByteArray bytes = file.read(info.size());
    if (bytes.contains('\0'))
        throw ReadError("the file is not text: it contains NUL bytes").withFileName(path);
    QStringList lines = QString::fromUtf8(bytes).split('\n');
    if (lines.back().isEmpty())
        lines.removeLast();
    return lines;
}

} // namespace toposcope
