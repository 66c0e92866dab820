#include "core/importers/hpctoolkit/meta_db.h"

#include "core/importers/common/resource_limiter.h"
#include "core/io/file_system.h"
#include "core/io/profile_limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <map>
#include <unordered_map>
#include <utility>

namespace toposcope::hpctoolkit {

void checkHeaderAndFooter(const RandomAccessFile& file, std::string_view kind)
{
    constexpr std::uint64_t headerBytes = 16;
    constexpr int supportedVersion = 4;
    std::string buffer;
    const std::string header(file.read(0, headerBytes, buffer));
    if (!header.starts_with(std::string(fileMagic).append(kind)))
        throw ReadError("this is not a file of a version 4 database; make one with hpcprof of HPCToolkit "
                        "2022.10 or later");
    if (const int version = static_cast<unsigned char>(header[14]); version != supportedVersion)
        throw ReadError(QString("this is version %1 of HPCToolkit's database, and only version 4 is read; "
                                "make one with an hpcprof that writes it")
                            .arg(version));
    const std::string footer = '_' + std::string(kind) + ".db";
    if (file.read(file.size() - footer.size(), footer.size(), buffer) != footer)
        throw ReadError("the file is cut short: its end is missing; copy it again, or run hpcprof again");
}

void throwPrereleaseLayout()
{
    throw ReadError(
        "a development version of HPCToolkit wrote this, before the layout of version 4 was settled; "
        "run a released hpcprof on the measurements");
}

namespace {

using Pointer = std::uint64_t;

/// The offset of each section's pointer in the file header.
enum Section : std::uint8_t { General = 24, IdentityKinds = 40, Metrics = 56, ContextTree = 72 };

constexpr std::uint64_t contextBytes = 32;

int toLineNumber(std::uint32_t storedLine)
{
    return storedLine <= std::numeric_limits<int>::max() ? static_cast<int>(storedLine) : 0;
}

/// Removes a trailing " [libc-2.28.so]", but not " [clone ._omp_fn.6]".
QString stripModuleSuffix(const QString& name)
{
    const qsizetype position = name.endsWith(']') ? name.lastIndexOf(u" [") : -1;
    return position > 0 && name.indexOf(' ', position + 1) < 0 ? name.left(position) : name;
}

class MetaDbReader {
public:
    MetaDbReader(std::string_view bytes, Progress& progress) : m_file(bytes), m_progress(progress) {}

    MetaDb read()
    {
        readMetrics();
        m_meta.title = getFileName(readString(readPointer(General)));
        const Pointer kinds = readPointer(IdentityKinds);
        for (std::uint64_t kind = 0; kind < m_file.readAt<std::uint8_t>(kinds + 8); ++kind)
            m_meta.identityKinds << readString(readPointer(kinds) + 8 * kind);
        readContexts();
        return std::move(m_meta);
    }

private:
    /// Returns a bounds-checked pointer, so that adding a field offset to it cannot overflow.
    Pointer readPointer(Pointer position) const
    {
        const auto pointer = m_file.readAt<Pointer>(position);
        checkRange(pointer, 0, 1, m_file.size());
        return pointer;
    }

    /// Like `readString`, for a function or module. The pointer may be null, but the string is never empty.
    QString readName(Pointer position)
    {
        QString name = readString(position);
        if (name.isEmpty() && readPointer(position) != 0)
            throwCorruptFile("a function or module has an empty name");
        return name;
    }

    /// Returns the string that the pointer at `position` refers to.
    QString readString(Pointer position)
    {
        const Pointer start = readPointer(position);
        const std::string_view remainingBytes =
            m_file.getBytes(start, start == 0 ? 0 : m_file.size() - start);
        const std::string_view text = remainingBytes.substr(0, remainingBytes.find('\0'));
        // Each string is stored once and decoded once, so a larger total means that strings overlap.
        m_textBytes += text.size();
        if (m_textBytes > 64 * m_file.size())
            throwCorruptFile("its strings overlap");
        return decodeInputText(text);
    }

    void readMetrics()
    {
        constexpr std::uint8_t inclusiveScope = 2;
        const Pointer section = readPointer(Metrics);
        const Pointer first = readPointer(section);
        const auto count = m_file.readAt<std::uint32_t>(section + 8);
        const auto stride = m_file.readAt<std::uint8_t>(section + 12);
        const auto scopeStride = m_file.readAt<std::uint8_t>(section + 13);
        if (stride < 32 || scopeStride < 16)
            throwPrereleaseLayout();
        checkRange(first, count, stride, m_file.size());
        for (Pointer metric = first; metric < first + Pointer{count} * stride; metric += stride) {
            const auto scopeCount = m_file.readAt<std::uint16_t>(metric + 24);
            // There are few kinds of scope; the bound limits the time spent on a corrupt count.
            for (Pointer i = 0; i < std::min<Pointer>(scopeCount, 64); ++i) {
                const Pointer scopeRecord = readPointer(metric + 8) + i * scopeStride;
                if (m_file.readAt<std::uint8_t>(readPointer(scopeRecord) + 8) == inclusiveScope) {
                    m_meta.metrics.push_back(
                        {readString(metric), m_file.readAt<std::uint16_t>(scopeRecord + 8)});
                    break;
                }
            }
        }
    }

    void readContexts()
    {
        const Pointer section = readPointer(ContextTree);
        const auto count = m_file.readAt<std::uint16_t>(section + 8);
        const auto stride = m_file.readAt<std::uint8_t>(section + 10);
        if (stride < contextBytes)
            throwPrereleaseLayout();
        for (Pointer i = 0; i < count; ++i) {
            const Pointer root = readPointer(section) + i * stride;
            addContext(root, {m_file.readAt<std::uint32_t>(root + 16), noIndex, Context::Kind::Entry});
        }
        // `m_records` grows during the loop, which makes this a breadth-first traversal.
        for (Index parent = 0; parent < m_records.size(); ++parent) {
            m_progress.advance(0);
            const auto bytes = m_file.readAt<std::uint64_t>(m_records[parent]);
            const Pointer first = readPointer(m_records[parent] + 8);
            checkRange(first, bytes, 1, m_file.size());
            for (Pointer position = first; position < first + bytes;
                 position += contextBytes + 8 * m_file.readAt<std::uint8_t>(position + 23))
                addContext(position, readContext(position, parent));
        }
    }

    void addContext(Pointer record, const Context& context)
    {
        if (m_records.size() > m_file.size() / contextBytes)
            throwCorruptFile("its context tree has a cycle");
        if (context.id == 0)
            throwCorruptFile("a context has the reserved ID 0");
        checkLimit(std::ssize(m_records) + 1, limits::maxFrameCount, "call paths");
        m_records.push_back(record);
        m_meta.contexts.push_back(context);
    }

    Context readContext(Pointer position, Index parent)
    {
        enum Flag : std::uint8_t { HasFunction = 1, HasSource = 2, HasAddress = 4 };
        const auto flags = m_file.readAt<std::uint8_t>(position + 20);
        const bool isCalled = m_file.readAt<std::uint8_t>(position + 21) != 0;
        const auto type = m_file.readAt<std::uint8_t>(position + 22);
        Context context{m_file.readAt<std::uint32_t>(position + 16), parent};
        Pointer fieldPosition = position + contextBytes;
        const auto readOptionalPointer = [&](Flag flag, Pointer bytes) {
            return (flags & flag) != 0 ? readPointer(std::exchange(fieldPosition, fieldPosition + bytes)) : 0;
        };
        const Pointer function = readOptionalPointer(HasFunction, 8);
        if (const Pointer file = readOptionalPointer(HasSource, 16); file != 0) {
            context.file = internFile(file);
            context.line = toLineNumber(m_file.readAt<std::uint32_t>(fieldPosition - 8));
        }
        const Pointer module = readOptionalPointer(HasAddress, 16);
        if (type == 0 || isCalled) {
            context.kind = Context::Kind::Function;
            context.function = internFunction(function, function == 0 ? module : 0);
        } else if (type == 1) {
            context.kind = Context::Kind::Loop;
        }
        return context;
    }

    /// Returns `noIndex` for a placeholder such as "<unknown file> [libc.so]".
    Index internFile(Pointer record)
    {
        const auto [entry, isNew] = m_files.try_emplace(record, noIndex);
        if (const QString path = isNew ? readString(record + 8) : QString();
            !path.isEmpty() && !path.endsWith(']')) {
            entry->second = static_cast<Index>(m_meta.files.size());
            m_meta.files << getFileName(path);
        }
        return entry->second;
    }

    QString internModule(Pointer record)
    {
        const auto [entry, isNew] = m_modules.try_emplace(record);
        if (isNew && record != 0)
            entry->second = getFileName(readName(record + 8));
        return entry->second;
    }

    /// Returns the index of the function at `record`. Code without a record is identified by `module` alone.
    Index internFunction(Pointer record, Pointer module)
    {
        const auto [entry, isNew] = m_functions.try_emplace({record, module}, m_meta.functions.size());
        if (!isNew)
            return entry->second;
        if (record != 0 && readPointer(record) == 0 && readPointer(record + 8) == 0 &&
            readPointer(record + 24) == 0)
            throwCorruptFile("a function has no name, module or file");
        Frame frame{record == 0 ? QString() : stripModuleSuffix(readName(record)),
                    internModule(record == 0 ? module : readPointer(record + 8))};
        if (frame.name.isEmpty() || frame.name.startsWith(u"<unknown procedure>"))
            frame.name = frame.module.isEmpty() ? "(unnamed code)" : "(unnamed code in " + frame.module + ')';
        if (const Pointer file = record == 0 ? 0 : readPointer(record + 24);
            file != 0 && internFile(file) != noIndex) {
            if (const int line = toLineNumber(m_file.readAt<std::uint32_t>(record + 32)); line > 0)
                frame.source = {m_meta.files.at(internFile(file)), line, 0};
        }
        m_meta.functions.push_back(std::move(frame));
        return entry->second;
    }

    ByteReader m_file;
    Progress& m_progress;
    MetaDb m_meta;
    std::vector<Pointer> m_records; ///< the record of each context
    std::unordered_map<Pointer, Index> m_files;
    std::unordered_map<Pointer, QString> m_modules;
    std::map<std::pair<Pointer, Pointer>, Index> m_functions;
    std::uint64_t m_textBytes = 0;
};

} // namespace

MetaDb readMeta(const RandomAccessFile& file, Progress& progress)
{
    checkHeaderAndFooter(file, "meta");

    std::string buffer;
    return MetaDbReader(file.read(0, file.size(), buffer), progress).read();
}

} // namespace toposcope::hpctoolkit
