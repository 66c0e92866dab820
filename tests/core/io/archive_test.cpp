#include "core/importers/loader.h"
#include "core/io/archive/archive_file_system.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "tests/support/import_helpers.h"

#include <QBuffer>

#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

struct Entry {
    std::string path;
    std::string content;
    const char* hardLink = nullptr;
    const char* symbolicLink = nullptr;
};

/// `format` and `filter` are libarchive names.
std::string createArchive(const std::vector<Entry>& entries, const char* format,
                          const std::string& filter = {})
{
    std::string bytes;
    archive* writer = archive_write_new();
    archive_write_set_format_by_name(writer, format);
    if (!filter.empty())
        archive_write_add_filter_by_name(writer, filter.c_str());
    archive_write_set_filter_option(writer, nullptr, "compression-level", "1");
    archive_write_set_bytes_per_block(writer, 0);
    const auto appendBytes = [](archive*, void* target, const void* data, size_t size) {
        static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
        return static_cast<la_ssize_t>(size);
    };
    archive_write_open(writer, &bytes, nullptr, appendBytes, nullptr);
    for (const Entry& inputEntry : entries) {
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, inputEntry.path.c_str());
        archive_entry_set_size(entry, std::ssize(inputEntry.content));
        archive_entry_set_mode(entry, (inputEntry.symbolicLink ? AE_IFLNK : AE_IFREG) | 0644);
        if (inputEntry.hardLink)
            archive_entry_set_hardlink(entry, inputEntry.hardLink);
        if (inputEntry.symbolicLink)
            archive_entry_set_symlink(entry, inputEntry.symbolicLink);
        archive_write_header(writer, entry);
        archive_write_data(writer, inputEntry.content.data(), inputEntry.content.size());
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    return bytes;
}

std::string compressContent(const std::string& content, const std::string& filter)
{
    return createArchive({{"content", content}}, "raw", filter);
}

std::string createCsvRows(int firstRank, int count)
{
    std::string text = firstRank == 0 ? "rank,time\n" : "";
    for (int rank = firstRank; rank < firstRank + count; ++rank)
        text += std::to_string(rank) + ',' + std::to_string(1000 + rank * 7919 % 1000) + '\n';
    return text;
}

std::vector<double> loadActiveTimes(const std::string& bytes)
{
    return loadText(bytes).runs[0].getActiveTime().values;
}

/// Counts how often the archive is opened.
class PassCountingArchive {
public:
    explicit PassCountingArchive(const std::string& bytes,
                                 qint64 maxCachedBytes = ArchiveFileSystem::defaultMaxCachedBytes)
        : m_bytes(QByteArray::fromStdString(bytes)),
          m_fileSystem("a.tar", [this] { return openBuffer(); }, m_progress, maxCachedBytes)
    {
    }

    const ArchiveFileSystem& getFileSystem() const { return m_fileSystem; }
    int getPassCount() const { return m_passCount; }
    std::vector<std::string> readFiles(const QStringList& paths)
    {
        std::vector<std::string> contents;
        m_fileSystem.readFiles(paths, m_progress, [&](const QString&, QIODevice& file) {
            contents.push_back(file.readAll().toStdString());
        });
        return contents;
    }

private:
    std::unique_ptr<QIODevice> openBuffer()
    {
        ++m_passCount;
        auto buffer = std::make_unique<QBuffer>(&m_bytes);
        buffer->open(QIODevice::ReadOnly);
        return buffer;
    }

    QByteArray m_bytes;
    Progress m_progress;
    int m_passCount = 0;
    ArchiveFileSystem m_fileSystem;
};

void expectCorruptionDetected(const std::string& bytes, const std::string& table)
{
    const std::vector<double> times = loadActiveTimes(table);
    ASSERT_EQ(loadActiveTimes(bytes), times);
    int rejectedCount = 0;
    for (std::size_t offset = 12; offset < bytes.size(); offset += offset + 24 < bytes.size() ? 11 : 2) {
        std::string corruptBytes = bytes;
        corruptBytes[offset] ^= 1;
        for (const std::string& input : {corruptBytes, bytes.substr(0, offset)})
            rejectedCount += !captureReadError([&] {
                                  EXPECT_EQ(loadActiveTimes(input), times)
                                      << "at byte " << offset << " of " << bytes.size();
                              }).empty();
    }
    EXPECT_GT(rejectedCount, 10);
}

TEST(Archives, DetectsCorruptOrTruncatedData)
{
    const std::string table = createCsvRows(0, 60);
    for (const char* filter : {"gzip", "bzip2", "xz", "lzip", "lz4"}) {
        SCOPED_TRACE(filter);
        expectCorruptionDetected(compressContent(table, filter), table);
        expectCorruptionDetected(createArchive({{"t.csv", table}}, "ustar", filter), table);
    }
    expectCorruptionDetected(createArchive({{"t.csv", table}}, "zip"), table);
}

TEST(Archives, VerifiesChecksumAfterUnreadData)
{
    const std::string padding(300'000, '\0');
    const std::string page = createTopologyPage(createRunFromTimes({{1, 2}}));
    for (const std::string& content : {createArchive({{"t.csv", createCsvRows(0, 2)}}, "ustar") + padding,
                                       page + std::string(300'000, ' ')}) {
        std::string bytes = compressContent(content, "gzip");
        EXPECT_EQ(getTextError(bytes), "");
        bytes[bytes.size() - 6] ^= 1;
        EXPECT_THAT(getTextError(bytes), HasSubstr("damaged"));
    }
}

TEST(Archives, ReadsOrRejectsConcatenatedStreams)
{
    for (const char* filter : {"gzip", "bzip2", "xz", "lzip", "zstd", "lz4"}) {
        const std::string first = compressContent(createCsvRows(0, 3), filter);
        std::string second = compressContent(createCsvRows(3, 2), filter);
        EXPECT_EQ(loadActiveTimes(first + second), loadActiveTimes(createCsvRows(0, 5))) << filter;
        second[0] ^= 1;
        EXPECT_THAT(getTextError(first + second), HasSubstr("damaged")) << filter;
    }
}

TEST(Archives, ReadsNestedCompressionAndArchives)
{
    const std::string table = createCsvRows(0, 3);
    const std::string tgz = createArchive({{"t.csv", table}}, "ustar", "gzip");
    for (const std::string& bytes : {compressContent(table, "lzma"), compressContent(table, "compress"),
                                     compressContent(table, "gzip") + std::string(512, '\0'),
                                     compressContent(tgz, "gzip"), createArchive({{"a.tgz", tgz}}, "zip"),
                                     createArchive({{"t.csv.xz", compressContent(table, "xz")}}, "ustar")})
        EXPECT_EQ(loadActiveTimes(bytes), loadActiveTimes(table));
    EXPECT_THAT(getTextError(createArchive({{"b.zip", createArchive({{"a.tgz", tgz}}, "zip")}}, "zip")),
                HasSubstr("within archives"));
    EXPECT_THAT(getTextError(compressContent("", "gzip")), HasSubstr("empty"));
}

TEST(Archives, ResolvesLinksAndOverwrittenEntries)
{
    const std::string bytes = createArchive({{"a/t", "old"},
                                             {"b/t", "", "a/t"},
                                             {"a/t", "new"},
                                             {"./c/t", "", "a/t"},
                                             {"d/t", "", nullptr, "../b/t"},
                                             {"e/t", "", nullptr, "/a/t"}},
                                            "ustar");
    for (const qint64 maxCachedBytes : {ArchiveFileSystem::defaultMaxCachedBytes, qint64{0}}) {
        PassCountingArchive tar(bytes, maxCachedBytes);
        EXPECT_THAT(tar.getFileSystem().listSubdirectories("/"), UnorderedElementsAre("a", "b", "c", "d"));
        EXPECT_THAT(tar.readFiles({"/a/t", "/c/t"}), ElementsAre("new", "new"));
        EXPECT_THAT(tar.readFiles({"/b/t", "/d/t"}), ElementsAre("old", "old"));
    }
}

TEST(Archives, DecompressesOnceForRepeatedReads)
{
    // Exceeds the spool's memory limit, so that one file is split between memory and disk.
    std::vector<Entry> entries;
    entries.reserve(36);
    for (char letter = 0; letter < 36; ++letter)
        entries.push_back({std::to_string(letter), std::string(1'000'000, letter) + "end"});
    PassCountingArchive tar(createArchive(entries, "ustar"));
    for (const Entry& entry : entries)
        EXPECT_TRUE(tar.readFiles({'/' + QString::fromStdString(entry.path)}).at(0) == entry.content)
            << entry.path;
    EXPECT_EQ(tar.getPassCount(), 1);
}

TEST(Archives, RejectsInfiniteCompressedStreamEarly)
{
    std::string lines;
    for (int i = 0; i < 100'000; ++i)
        lines += "y\n";
    QByteArray bytes = QByteArray::fromStdString(compressContent(lines, "gzip")).repeated(5'000);
    QBuffer stream(&bytes);
    stream.open(QIODevice::ReadOnly);
    Progress progress;
    EXPECT_THAT(captureReadError([&] { loadReport(stream, "pipe", progress); }), HasSubstr("limit"));
    EXPECT_LT(stream.pos(), limits::mebibyte);
}

TEST(Archives, RejectsTruncatedTarInCompressStream)
{
    const std::string bytes = createArchive(
        {{"1/t.csv", createCsvRows(0, 900)}, {"2/t.csv", createCsvRows(0, 900)}}, "ustar", "compress");
    // The last 100 bytes encode only the padding and the end marker.
    for (std::size_t length = 200; length + 100 < bytes.size(); length += 97)
        EXPECT_THAT(getTextError(bytes.substr(0, length)), HasSubstr("cut short")) << length;
}

TEST(Archives, NamesZstdWindowLimit)
{
    // A frame with a window descriptor and one raw block.
    const auto createFrame = [](int windowLog, const std::string& content) {
        const std::size_t blockHeader = content.size() << 3 | 1;
        return std::string{'\x28',
                           '\xb5',
                           '\x2f',
                           '\xfd',
                           0,
                           static_cast<char>((windowLog - 10) << 3),
                           static_cast<char>(blockHeader),
                           static_cast<char>(blockHeader >> 8),
                           0} +
               content;
    };
    for (const std::string& content :
         {createCsvRows(0, 3), createArchive({{"t.csv", createCsvRows(0, 3)}}, "ustar")}) {
        EXPECT_EQ(getTextError(createFrame(27, content)), "");
        EXPECT_THAT(getTextError(createFrame(28, content)),
                    testing::AllOf(HasSubstr("limit of 128 MiB"), testing::Not(HasSubstr("damaged"))));
    }
}

} // namespace
} // namespace toposcope::test
