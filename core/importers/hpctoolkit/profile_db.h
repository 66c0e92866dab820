#pragma once

#include "core/io/binary_reader.h"
#include "core/model/ids.h"

#include <QStringList>

#include <optional>
#include <span>

namespace toposcope::hpctoolkit {

struct ThreadIdentity {
    std::uint64_t host = 0;       ///< identifies the host; the database stores no host name
    std::uint32_t hostNumber = 0; ///< 0, 1, ...
    std::optional<int> rank;
    int thread = 0;
    int cpu = noCpu;
};

/// The values of each CPU thread, which are read one thread at a time.
class ProfileDb {
public:
    /// The ID of the context that represents a whole thread.
    static constexpr std::uint32_t rootContext = 0;

    struct Value {
        std::uint32_t contextId = 0;
        std::uint16_t valueId = 0;
        double value = 0;
    };

    /// Throws ReadError.
    ProfileDb(const RandomAccessFile& file, const QStringList& identityKinds);

    const std::vector<ThreadIdentity>& getThreads() const { return m_identities; }
    qint64 getGpuStreamCount() const { return m_gpuStreamCount; }
    /// Returns the values of `thread`, which are valid until the next call. Throws ReadError.
    std::span<const Value> readThreadValues(std::size_t thread);

private:
    struct ValueBlock {
        std::uint64_t valueCount = 0;
        std::uint64_t values = 0;
        std::uint32_t contextCount = 0;
        std::uint64_t index = 0;
    };

    std::optional<ThreadIdentity> readIdentity(std::uint64_t position, const QStringList& kinds);

    const RandomAccessFile& m_file;
    std::vector<ThreadIdentity> m_identities;
    std::vector<ValueBlock> m_blocks;
    qint64 m_gpuStreamCount = 0;
    std::string m_indexBuffer;
    std::string m_valueBuffer;
    std::vector<Value> m_values;
};

} // namespace toposcope::hpctoolkit
