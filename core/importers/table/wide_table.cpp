#include "core/importers/table/wide_table.h"

#include "core/importers/table/schema/name_tokens.h"

#include <QMap>
#include <QRegularExpression>

namespace toposcope {
namespace {

/// Returns the key name for `word`, the text before a column name's number, if it denotes a worker, step or
/// run.
QString getKeyNoun(const QString& word, bool tableHasWorkers)
{
    static const QMap<QString, QString> nounByAbbreviation = {
        {"t", "thread"}, {"p", "process"}, {"r", "rank"}};
    const NameTokens tokens(word);
    if (tableHasWorkers)
        return tokens.hasHeadCategory({TokenCategory::Step, TokenCategory::Run, TokenCategory::Thread})
                   ? word
                   : QString();
    return tokens.isWorkerName() ? word : nounByAbbreviation.value(word.toLower());
}

} // namespace

std::optional<WideTable> WideTable::fromHeader(const TableHeader& header)
{
    static const QRegularExpression numberedNamePattern(
        R"(^(\D*?)(\p{Lu}?\p{Ll}*|\p{Lu}+)[ _#.-]{0,2}(\d+)(\D*)$)");
    const auto isWorker = [](const QString& name) {
        return !name.contains(numberedNamePattern) && NameTokens(name).isWorkerName() &&
               !NameTokens(name).isExplicitTime();
    };
    const bool hasWorkers = std::ranges::any_of(header.names, isWorker);
    WideTable table;
    table.m_header = header;
    table.m_header.names.clear();
    QString noun;
    QString quantityName;
    for (qsizetype column = 0; column < header.names.size(); ++column) {
        const QRegularExpressionMatch match = numberedNamePattern.match(header.names[column]);
        const QString columnNoun = match.hasMatch() ? getKeyNoun(match.captured(2), hasWorkers) : QString();
        const QString columnQuantityName = match.captured(1) + ' ' + match.captured(4);
        if (!columnNoun.isEmpty() && !noun.isEmpty() &&
            (columnNoun != noun || columnQuantityName != quantityName))
            return {};
        if (!columnNoun.isEmpty()) {
            noun = columnNoun;
            quantityName = columnQuantityName;
            table.m_numberedColumns.emplace_back(
                column, QString::number(match.captured(3).toLongLong()).toStdString());
        } else if (const NameTokens tokens(header.names[column]);
                   tokens.hasHeadCategory(
                       {TokenCategory::Step, TokenCategory::Region, TokenCategory::Label}) ||
                   (!tokens.mayBeTime() && !tokens.hasCategory(TokenCategory::Statistic))) {
            table.m_keyColumns.push_back(static_cast<std::size_t>(column));
            table.m_header.names << header.names[column];
        }
    }
    const NameTokens quantityTokens(quantityName);
    if (table.m_numberedColumns.size() < 2 ||
        !(quantityTokens.hasOnlyCategories({}) || quantityTokens.mayBeTime()))
        return {};
    const QString unit =
        quantityTokens.getUnit().isEmpty() ? QString() : " (" + quantityTokens.getUnit() + ')';
    table.m_header.names << noun.toLower()
                         << (quantityTokens.hasOnlyCategories({})
                                 ? "time" + unit
                                 : quantityName.replace('_', ' ').simplified());
    table.m_header.implicitColumnCount = 0;
    return table;
}

void WideTable::unpivotRow(const Row& row, const std::function<void(const Row&)>& emitRow)
{
    for (const auto& [column, number] : m_numberedColumns) {
        m_cells.clear();
        std::ranges::transform(m_keyColumns, std::back_inserter(m_cells),
                               [&](std::size_t keyColumn) { return row[keyColumn]; });
        m_cells.insert(m_cells.end(), {number, row[column]});
        if (!row[column].empty())
            emitRow({m_cells, row.line});
    }
}

} // namespace toposcope
