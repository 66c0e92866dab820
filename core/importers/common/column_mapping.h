#pragma once

#include "core/io/read_error.h"

#include <QStringList>

#include <vector>

namespace toposcope {

/// `Start` is subtracted from the time, for a table with two clock readings.
enum class ColumnRole { Run, Node, Process, Thread, Step, Region, Time, Useful, Waiting, Start };

/// Assigns roles to the columns of a table.
struct ColumnMapping {
    struct Entry {
        ColumnRole role = ColumnRole::Time;
        /// A name, a one-based position, several of these joined by '+', or `occurrenceKeyword`. Empty for
        /// "none".
        QString column;
        QString unit = {};

        bool operator==(const Entry&) const = default;
    };

    /// Names a virtual column that counts the earlier rows of the same thread.
    static constexpr QStringView occurrenceKeyword = u"nth";

    std::vector<Entry> entries;

    /// Returns the names in the order of ColumnRole.
    static const QStringList& getRoleNames();
    /// Parses "ROLE=COLUMN[:UNIT],...". Throws std::invalid_argument.
    static ColumnMapping parse(const QString& text);
    QString toString() const;

    bool isEmpty() const { return entries.empty(); }
    bool hasRole(ColumnRole role) const;
};

constexpr bool isTimeRole(ColumnRole role)
{
    return role >= ColumnRole::Time;
}

/// The first rows of a table, from which the user assigns the column roles.
struct TablePreview {
    /// Identical for all tables with this header. Empty for a table without a header.
    QString key;
    QStringList names;
    /// How a ColumnMapping refers to each column: by name if that is unambiguous, otherwise by position.
    QStringList references;
    QList<QStringList> rows;
    /// The most probable mapping, with one entry for each column that has a role.
    ColumnMapping suggestedMapping;
};

/// Thrown for a table that has several interpretations, or does not fit the requested mapping.
class ColumnMappingError : public ReadError {
public:
    ColumnMappingError(const QString& ambiguity, qint64 line, TablePreview preview);

    /// Returns the message without the column list and the option. Empty if the user only requested the
    /// preview.
    const QString& getAmbiguity() const { return m_ambiguity; }
    const TablePreview& getPreview() const { return m_preview; }

private:
    QString m_ambiguity;
    TablePreview m_preview;
};

} // namespace toposcope
