#include "core/importers/maqao/auxiliary/thread_keys.h"

#include "core/importers/maqao/tree_table.h"
#include "core/io/csv/number_parser.h"
#include "core/io/file_system.h"
#include "core/io/read_error.h"

namespace toposcope {
namespace {

std::optional<Id> consumeTrailingNumber(std::string_view& key)
{
    const std::size_t separatorOffset = key.rfind('_');
    const std::optional<Id> number =
        separatorOffset == noColumn ? std::nullopt : parseNonNegativeInteger(key.substr(separatorOffset + 1));
    key = key.substr(0, separatorOffset);
    return number;
}

} // namespace

std::optional<MaqaoThreadKey> parseThreadKey(std::string_view text)
{
    const std::optional<Id> tid = consumeTrailingNumber(text);
    const std::optional<Id> pid = consumeTrailingNumber(text);
    return pid && tid ? std::optional(MaqaoThreadKey{text, *pid, *tid}) : std::nullopt;
}

std::optional<Index> findThreadByKey(std::string_view text, ThreadLookup& finder)
{
    const std::optional<MaqaoThreadKey> key = parseThreadKey(text);
    return key ? finder.find(key->host, key->pid, key->tid) : std::nullopt;
}

std::optional<Index> findProcessByKey(std::string_view text, ThreadLookup& finder)
{
    const std::optional<Id> pid = consumeTrailingNumber(text);
    return pid ? finder.findProcess(text, *pid) : std::nullopt;
}

/// "lprof_functions_HOST_PID_TID.csv" was "…lprof_functions_…_H_HOST_P_PID_T_TID.csv" in 2019.
std::string extractThreadKey(const QString& path, const QString& kind)
{
    QString name = getFileName(path).chopped(4);
    if (name.startsWith(kind))
        return name.mid(kind.size()).toStdString();
    name = name.section("_H_", 1);
    for (const QStringView marker : {u"_T_", u"_P_"}) {
        if (const qsizetype offset = name.lastIndexOf(marker); offset >= 0)
            name.remove(offset, 2);
    }
    return name.toStdString();
}

CsvThreadKeyReader::CsvThreadKeyReader(const Header& header)
    : m_header(header), m_nodeColumn(header.findColumn({u"node"})),
      m_processColumn(header.findColumn({u"process", u"pid"})),
      m_threadColumn(header.findColumn({u"thread", u"tid"}))
{
    if (m_nodeColumn == noColumn || m_processColumn == noColumn || m_threadColumn == noColumn)
        throw ReadError("the header lacks the node, process or thread column", header.getLine());
}

std::optional<MaqaoThreadKey> CsvThreadKeyReader::readKey(const Row& row) const
{
    // lprof ends each line with a separator, so this also detects truncation within the last number.
    m_header.checkWidth(row, m_header.size());
    const std::optional<Id> pid = parseNonNegativeInteger(row[m_processColumn]);
    const std::optional<Id> tid = parseNonNegativeInteger(row[m_threadColumn]);
    return pid && tid ? std::optional(MaqaoThreadKey{row[m_nodeColumn], *pid, *tid}) : std::nullopt;
}

std::optional<Index> CsvThreadResolver::findThread(const Row& row)
{
    const std::optional<MaqaoThreadKey> key = m_keyReader.readKey(row);
    return key ? m_finder.find(key->host, key->pid, key->tid) : std::nullopt;
}

std::optional<Index> PageThreadResolver::findThread(std::string_view cell)
{
    const std::optional<RowLabel> label = parseRowLabel(cell);
    if (label && label->level == Level::Node)
        m_host = label->host;
    if (label && label->level == Level::Process)
        m_pid = label->id;
    return label && label->level == Level::Thread ? m_finder.find(m_host, m_pid, label->id) : std::nullopt;
}

} // namespace toposcope
