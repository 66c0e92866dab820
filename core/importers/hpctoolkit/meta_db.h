#pragma once

#include "core/io/binary_reader.h"
#include "core/model/frame.h"

#include <QStringList>

namespace toposcope::hpctoolkit {

inline constexpr std::string_view fileMagic = "HPCTOOLKIT";

/// Validates the header and footer of meta.db or profile.db. `kind` is "meta" or "prof". Throws ReadError.
void checkHeaderAndFooter(const RandomAccessFile& file, std::string_view kind);

[[noreturn]] void throwPrereleaseLayout();

struct MetricDefinition {
    QString name;
    /// The ID under which profile.db stores the inclusive values.
    std::uint16_t valueId = 0;
};

/// A node of the calling context tree.
struct Context {
    enum class Kind : std::uint8_t { Entry, Function, Loop, Line };

    std::uint32_t id = 0;
    Index parent = noIndex;
    Kind kind = Kind::Line;
    /// For a function, its index in `MetaDb::functions`.
    Index function = noIndex;
    /// For a loop or a line, its index in `MetaDb::files`.
    Index file = noIndex;
    int line = 0;
};

/// The definitions in meta.db.
struct MetaDb {
    QString title;
    QStringList identityKinds;
    std::vector<MetricDefinition> metrics;
    QStringList files;
    /// Not yet classified.
    std::vector<Frame> functions;
    /// A parent comes before its children.
    std::vector<Context> contexts;
};

/// Throws ReadError.
MetaDb readMeta(const RandomAccessFile& file, Progress& progress);

} // namespace toposcope::hpctoolkit
