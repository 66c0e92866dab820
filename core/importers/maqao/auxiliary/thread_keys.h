#pragma once

#include "core/importers/common/table_header.h"
#include "core/model/thread_lookup.h"

#include <string>

// Thread identifiers used by MAQAO's auxiliary files.
namespace toposcope {

/// `host` is a view into the parsed text.
struct MaqaoThreadKey {
    std::string_view host;
    Id pid = 0;
    Id tid = 0;
};

/// Parses "HOST_PID_TID", as used in file names.
std::optional<MaqaoThreadKey> parseThreadKey(std::string_view text);
std::optional<Index> findThreadByKey(std::string_view text, ThreadLookup& finder);
/// Returns the process identified by "HOST_PID".
std::optional<Index> findProcessByKey(std::string_view text, ThreadLookup& finder);

inline const QString functionCsvPrefix = "lprof_functions_";
inline const QString loopCsvPrefix = "lprof_loops_";
/// Returns the "HOST_PID_TID" in `path`, a per-thread CSV file with the prefix `kind`.
std::string extractThreadKey(const QString& path, const QString& kind);

/// Extracts the thread key from a row of an lprof CSV file.
class CsvThreadKeyReader {
public:
    explicit CsvThreadKeyReader(const Header& header);

    /// Returns nullopt for a total row. Throws ReadError for a malformed row.
    std::optional<MaqaoThreadKey> readKey(const Row& row) const;

private:
    Header m_header;
    std::size_t m_nodeColumn;
    std::size_t m_processColumn;
    std::size_t m_threadColumn;
};

/// Resolves a row of an lprof CSV file to a thread index.
class CsvThreadResolver {
public:
    CsvThreadResolver(const Header& header, const Run& run) : m_keyReader(header), m_finder(run) {}

    /// Returns nullopt for a total row, and for a thread that is not in the run.
    std::optional<Index> findThread(const Row& row);

private:
    CsvThreadKeyReader m_keyReader;
    ThreadLookup m_finder;
};

/// Resolves the rows of a page's node > process > thread tree to thread indices.
class PageThreadResolver {
public:
    explicit PageThreadResolver(const Run& run) : m_finder(run) {}

    void enterNode(std::string_view host) { m_host = host; }
    /// Parses the process or thread label in `cell`, and returns the index for a thread.
    std::optional<Index> findThread(std::string_view cell);

private:
    ThreadLookup m_finder;
    std::string m_host;
    Id m_pid = 0;
};

} // namespace toposcope
