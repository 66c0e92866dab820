#include "core/importers/tau/packed_file.h"

#include "core/importers/common/resource_limiter.h"
#include "core/io/binary_reader.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <map>

#include <utility>

namespace toposcope::tau {
namespace {

constexpr std::string_view ppkMagic("\0P\0P\0K", 6);

class PackedFileReader {
public:
    explicit PackedFileReader(std::string_view bytes) : m_file(bytes, std::endian::big) {}

    Trial read(Progress& progress)
    {
        readHeader();
        QStringList metrics;
        for (const std::string_view name : readStringList())
            metrics << decodeInputText(name);
        m_trial.metrics = MetricList::create(metrics);
        readTimers();
        readStringList(); // user events
        const std::uint32_t threadCount = m_file.readCount(20);
        checkLimit(threadCount, limits::maxThreadCount, "threads");
        for (std::uint32_t i = 0; i < threadCount; ++i) {
            progress.advance(0);
            readThread();
        }
        if (!m_file.isAtEnd())
            throwCorruptFile("it has data after the last thread");
        return std::move(m_trial);
    }

private:
    struct TimerEntry {
        Index timer = 0;
        std::size_t lastThread = 0; ///< the one-based position of the last thread that listed it
    };

    std::string_view readString() { return m_file.readBytes(m_file.readNext<std::uint16_t>()); }
    std::vector<std::string_view> readStringList()
    {
        std::vector<std::string_view> texts(m_file.readCount(2));
        std::ranges::generate(texts, [&] { return readString(); });
        return texts;
    }
    ThreadAddress readThreadId()
    {
        return {m_file.readNext<std::int32_t>(), m_file.readNext<std::int32_t>(),
                m_file.readNext<std::int32_t>()};
    }
    template <typename Element>
    Element& readListElement(std::vector<Element>& items)
    {
        const auto index = m_file.readNext<std::uint32_t>();
        if (index >= items.size())
            throwCorruptFile(QString("it refers to the undefined timer or group %1").arg(index));
        return items[index];
    }

    void readHeader()
    {
        if (m_file.readBytes(ppkMagic.size()) != ppkMagic)
            throw ReadError("this is not a packed TAU profile");
        const auto version = m_file.readNext<std::int32_t>();
        const auto minReaderVersion = m_file.readNext<std::int32_t>();
        if (minReaderVersion > 2)
            throw ReadError(QString("this is version %1 of the packed format, and only 1 and 2 are read; "
                                    "unpack it with paraprof --dump and open that folder")
                                .arg(version));
        const auto headerBytes = m_file.readNext<std::uint32_t>();
        if (version < 2) {
            m_file.readBytes(headerBytes);
            return;
        }
        m_file.readBytes(m_file.readNext<std::uint32_t>());
        readMetadata(m_trial.sharedMetadata);
        for (std::uint32_t remainingCount = m_file.readCount(16); remainingCount > 0; --remainingCount)
            readMetadata(m_metadata[readThreadId()]);
    }

    void readMetadata(Metadata& metadata)
    {
        for (std::uint32_t remainingCount = m_file.readCount(4); remainingCount > 0; --remainingCount) {
            const std::optional<Metadata::Key> key = Metadata::findKey(readString());
            const std::string_view value = readString();
            if (key)
                metadata.set(*key, value);
        }
    }

    void readTimers()
    {
        constexpr std::size_t maxGroupBytes = 1024;
        std::vector<std::string_view> groups = readStringList();
        m_timers.resize(m_file.readCount(6));
        for (TimerEntry& entry : m_timers) {
            const std::string_view name = readString();
            std::string timerGroups;
            for (std::uint32_t remainingCount = m_file.readCount(4); remainingCount > 0; --remainingCount) {
                if (const std::string_view group = readListElement(groups);
                    timerGroups.size() + group.size() < maxGroupBytes)
                    timerGroups.append(group).append("|");
            }
            entry.timer = m_trial.timers.intern(name, timerGroups);
        }
    }

    void readThread()
    {
        constexpr std::uint64_t userEventBytes = 40;
        ThreadRecord& thread = m_trial.threads.emplace_back(ThreadRecord{readThreadId()});
        thread.metadata = std::move(m_metadata[thread.id]);
        std::vector<double> exclusive(m_trial.metrics.size());
        for (std::uint32_t remainingCount = m_file.readCount(20 + 16 * exclusive.size()); remainingCount > 0;
             --remainingCount) {
            auto& [timer, lastThread] = readListElement(m_timers);
            if (std::exchange(lastThread, m_trial.threads.size()) == m_trial.threads.size())
                throwCorruptFile("thread " + thread.id.toString() + " lists a timer twice");
            const auto calls = m_file.readNext<double>();
            m_file.readNext<double>(); // subroutine call count
            for (double& value : exclusive) {
                value = m_file.readNext<double>();
                m_file.readNext<double>(); // inclusive
            }
            thread.addTimer(m_trial.timers, timer, calls, exclusive);
        }
        m_file.readBytes(m_file.readNext<std::uint32_t>(), userEventBytes);
    }

    ByteReader m_file;
    Trial m_trial;
    std::map<ThreadAddress, Metadata> m_metadata;
    std::vector<TimerEntry> m_timers;
};

} // namespace

bool isPackedFile(QByteArrayView head)
{
    return head.startsWith(QByteArrayView(ppkMagic.data(), ppkMagic.size()));
}

Trial readPackedFile(std::string_view bytes, Progress& progress)
{
    return PackedFileReader(bytes).read(progress);
}

} // namespace toposcope::tau
