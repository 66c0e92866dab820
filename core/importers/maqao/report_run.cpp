#include "core/importers/maqao/report_run.h"

#include "core/io/csv/row.h"
#include "core/util/format.h"

#include <array>
#include <charconv>

namespace toposcope {
namespace {

bool stripNumberSuffix(std::string_view& text, Id number)
{
    std::array<char, 24> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    return consumeSuffix(text, {digits.data(), end});
}

} // namespace

void ThreadLinks::add(std::string_view link, Id pid, Id tid)
{
    const std::string_view page = link.substr(0, link.find('?'));
    std::string_view stem = page;
    const bool isOwnPage = consumeSuffix(stem, ".html") && stripNumberSuffix(stem, tid) &&
                           consumeSuffix(stem, "_") && stripNumberSuffix(stem, pid) && stem.ends_with('_');
    m_pattern.assign(isOwnPage ? stem : page).append(isOwnPage ? "*" : "");
    m_patternIndexByThread.push_back(m_encodedPatterns.intern(m_pattern));
    if (m_encodedPatterns.size() > m_patterns.size())
        m_patterns << decodeInputText(m_pattern);
}

void ThreadLinks::reorder(const std::vector<Index>& order)
{
    const std::vector<Index> previousIndices = m_patternIndexByThread;
    for (std::size_t thread = 0; thread < order.size(); ++thread)
        m_patternIndexByThread[thread] = previousIndices[order[thread]];
}

QString ThreadLinks::getLink(const Run& run, Index thread) const
{
    if (m_patternIndexByThread.empty())
        return {};
    const QString& pattern = m_patterns[m_patternIndexByThread[thread]];
    if (!pattern.endsWith('*'))
        return pattern;
    return pattern.chopped(1) + run.formatId(run.pids[run.processByThread[thread]]) + '_' +
           run.formatId(run.tids[thread]) + ".html";
}

} // namespace toposcope
