#pragma once

#include "core/io/binary_reader.h"

#include <QHash>
#include <QString>

#include <optional>

namespace toposcope::cube {

/// The members of a .cubex file. It is a tar file, but some versions of Score-P write wrong header checksums,
/// which libarchive rejects.
class Container {
public:
    struct Member {
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
    };
    using Members = QHash<QString, Member>;

    /// Returns true if a file that starts with `head` is a .cubex file.
    static bool hasSignature(QByteArrayView head);
    static bool isMemberName(const QString& name);

    /// Lists the members of a tar file.
    explicit Container(RandomAccessFile file);
    /// For extracted members that have been concatenated in `file`.
    Container(RandomAccessFile file, Members members) : m_file(std::move(file)), m_members(std::move(members))
    {
    }

    std::optional<Member> findMember(const QString& name) const;
    /// Returns a view that is valid until `buffer` is reused. Thread-safe.
    std::string_view read(Member member, std::uint64_t offset, std::uint64_t count,
                          std::string& buffer) const;

private:
    RandomAccessFile m_file;
    Members m_members;
};

} // namespace toposcope::cube
