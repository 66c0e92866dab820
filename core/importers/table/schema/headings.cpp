#include "core/importers/table/schema/headings.h"

#include "core/importers/common/table_header.h"
#include "core/importers/table/schema/table_schema.h"
#include "core/importers/table/table_layout.h"
#include "core/importers/table/wide_table.h"
#include "core/io/csv/number_parser.h"
#include "core/util/format.h"

#include <QRegularExpression>

namespace toposcope {
namespace {

constexpr std::size_t maxHeadingLength = 200;

bool hasMappedColumns(const TableHeader& header, const std::vector<std::string>& firstRow,
                      const ColumnMapping& mapping)
{
    return std::ranges::all_of(mapping.entries, [&](const ColumnMapping::Entry& entry) {
        const std::vector<std::size_t> columns = findColumns(header.names, entry.column);
        if (columns.empty())
            return entry.column.isEmpty() || entry.column == ColumnMapping::occurrenceKeyword;
        return !isTimeRole(entry.role) || columns[0] >= firstRow.size() || isNumber(firstRow[columns[0]]);
    });
}

} // namespace

void HeadingBuffer::add(std::string_view text)
{
    constexpr std::size_t maxLineCount = 4;
    m_lines.emplace_back(text.substr(0, maxHeadingLength));
    if (m_lines.size() > maxLineCount)
        m_lines.pop_front();
}

QString HeadingBuffer::getTitle() const
{
    constexpr qsizetype maxTitleLength = 60;
    static const QRegularExpression decorationPattern(R"(^[-=#*>\s"]+|[-=#*<:,;\s"]+$)");
    const QString title =
        m_lines.empty() ? QString()
                        : escapeUnprintable(
                              QString::fromStdString(m_lines.back()).remove(decorationPattern).simplified());
    return title.size() <= maxTitleLength ? title : QString();
}

QString HeadingBuffer::findUnit() const
{
    static const QRegularExpression unitPattern(
        R"((?:\bin |\bunits?\W{1,3}|[(\[]|, )(\p{L}+)(?=[)\]]|\W*$|[,;.] | per ))",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression unrelatedQuantityPattern(R"(simulated|\bdt\b|time ?step|latency)",
                                                             QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression timeKeywordPattern("tim(e|ing)|unit|duration",
                                                       QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression digitPattern(R"(\d)");
    for (const std::string& line : m_lines | std::views::reverse) {
        const QString text = QString::fromStdString(line);
        // "Simulated 10 (ns)" and "dt in ms" do not describe the measured times.
        if (text.contains(unrelatedQuantityPattern) ||
            (text.contains(digitPattern) && !text.contains(timeKeywordPattern)))
            continue;
        for (const QRegularExpressionMatch& match : unitPattern.globalMatch(text)) {
            // "(min)" may mean minimum.
            if (const QString word = match.captured(1).toLower();
                getUnitSeconds(word) && word != u"min" && word != u"h" && !line.ends_with("/s)"))
                return getUnitSeconds(word) == 1.0 ? "s" : word;
        }
    }
    return {};
}

std::optional<ImplicitColumn> HeadingBuffer::findImplicitColumn(const QStringList& names) const
{
    static const QRegularExpression numberedKeyPattern(R"((\p{L}+)[ #:=_]{0,3}(\d+)\b(?!\.\d))");
    for (const QRegularExpressionMatch& match : numberedKeyPattern.globalMatch(getTitle())) {
        const QString word = match.captured(1).toLower();
        if (NameTokens(word).hasHeadCategory(
                {TokenCategory::Step, TokenCategory::Rank, TokenCategory::Process, TokenCategory::Thread}) &&
            isKeyColumnMissing(names, word))
            return ImplicitColumn{word, match.captured(2).toStdString()};
    }
    return {};
}

bool isKeyColumnMissing(const QStringList& names, const QString& name)
{
    const NameTokens expectedTokens(name);
    return std::ranges::none_of(names, [&](const QString& columnName) {
        const NameTokens tokens(columnName);
        if (tokens.isExplicitTime() && tokens.getHeadCategory() != TokenCategory::Step)
            return false;
        return tokens.getHeadCategory() == expectedTokens.getHeadCategory() ||
               (expectedTokens.hasHeadCategory({TokenCategory::Rank, TokenCategory::Process,
                                                TokenCategory::Task, TokenCategory::Worker}) &&
                tokens.hasHeadCategory({TokenCategory::Rank, TokenCategory::Process, TokenCategory::Worker}));
    });
}

HeaderConfidence computeHeaderConfidence(const TableHeader& header, const std::vector<std::string>& firstRow,
                                         const ColumnMapping& mapping)
{
    bool hasWorkers = false;
    bool hasTimes = false;
    bool hasTimeInRow = false;
    bool hasCounts = false;
    for (std::size_t column = 0; column < static_cast<std::size_t>(header.names.size()); ++column) {
        const NameTokens tokens(header.names[static_cast<qsizetype>(column)]);
        const std::string_view cell = column < firstRow.size() ? firstRow[column] : std::string_view();
        const bool isTime =
            tokens.mayBeTime() || tokens.hasCategory(TokenCategory::End) || splitUnit(cell) ||
            (tokens.getHeadCategory() == TokenCategory::Value && !isKeyColumnMissing(header.names, "region"));
        hasWorkers |= tokens.isWorkerName() && !tokens.isExplicitTime();
        hasCounts |=
            tokens.hasHeadCategory({TokenCategory::WorkerCount, TokenCategory::Node, TokenCategory::Id});
        hasTimes |= isTime;
        hasTimeInRow |= isTime && isNumber(cell);
    }
    if (firstRow.empty())
        return hasWorkers && hasTimes ? HeaderConfidence::NamesOnly : HeaderConfidence::None;
    const bool matchesMapping = !mapping.isEmpty() && hasMappedColumns(header, firstRow, mapping);
    const bool mapsWorkers = mapping.hasRole(ColumnRole::Process) || mapping.hasRole(ColumnRole::Thread);
    const bool mapsTimes = mapping.hasRole(ColumnRole::Time) || mapping.hasRole(ColumnRole::Useful);
    const bool isWide = WideTable::fromHeader(header).has_value();
    if (mapping.isEmpty() ? isWide || (hasWorkers && hasTimeInRow)
                          : (matchesMapping || isWide) && (mapsWorkers || hasWorkers || isWide) &&
                                (mapsTimes || hasTimes || isWide))
        return HeaderConfidence::High;
    if (hasWorkers && hasTimes)
        return hasTimeInRow || header.separator != ' ' ? HeaderConfidence::NamesOnly : HeaderConfidence::Low;
    return hasWorkers || (hasTimeInRow && (hasCounts || header.separator != ' ' || header.line == 1))
               ? HeaderConfidence::Medium
               : HeaderConfidence::Low;
}

} // namespace toposcope
