#include "core/analysis/thread_filter.h"

#include "core/analysis/placement/node_layout.h"
#include "core/model/display_names.h"
#include "core/util/format.h"

#include <QRegularExpression>

#include <algorithm>

namespace toposcope {
namespace {

enum class Relation { Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual };

Relation parseRelation(const QString& text)
{
    if (text.startsWith('<'))
        return text.size() == 1 ? Relation::Less : Relation::LessOrEqual;
    if (text.startsWith('>'))
        return text.size() == 1 ? Relation::Greater : Relation::GreaterOrEqual;
    return text.startsWith('!') ? Relation::NotEqual : Relation::Equal;
}

/// Compares `value` with the range from `low` to `high`, such as 0-7. A value in the range is equal to it.
/// NaN satisfies no relation.
bool evaluateRelation(double value, Relation relation, double low, double high)
{
    constexpr double printedPrecision = 0.005;
    switch (relation) {
    case Relation::Less:
        return value < low;
    case Relation::LessOrEqual:
        return value <= high;
    case Relation::Greater:
        return value > high;
    case Relation::GreaterOrEqual:
        return value >= low;
    case Relation::NotEqual:
        return value < low - printedPrecision || value > high + printedPrecision;
    default:
        return value >= low - printedPrecision && value <= high + printedPrecision;
    }
}

class ThreadFilter {
public:
    ThreadFilter(const Run& run, const ThreadRoles& roles, const Column& displayedColumn)
        : m_run(run), m_roles(roles), m_displayedColumn(displayedColumn), m_matches(run.getThreadCount(), 1)
    {
    }

    FilterResult apply(const QString& text)
    {
        static const QRegularExpression termPattern(
            R"((?<name>[\w.]+)\s*(?<relation>[<>!=]=|[<>=])\s*(?<value>[^\s<>=]*)(?: (?:s|%)(?!\S))?)"
            R"(|(?<level>node|host|rank|process|pid|thread|tid|omp|cpu|core|socket|numa)\s+#?\s*(?<id>[^\s<>=!]\S*)|(?<word>\S+))",
            QRegularExpression::CaseInsensitiveOption);
        for (const QRegularExpressionMatch& match : termPattern.globalMatch(text)) {
            if (match.hasCaptured("name"))
                applyCondition(match.captured("name").toLower(), parseRelation(match.captured("relation")),
                               match.captured("value"));
            else if (match.hasCaptured("level"))
                applyCondition(match.captured("level").toLower(), Relation::Equal, match.captured("id"));
            else if (match.captured("word") != u"and")
                applyKeyword(match.captured("word"));
            if (m_error)
                return {{}, m_error};
        }
        return {std::move(m_matches), {}};
    }

private:
    template <typename Predicate>
    void retainThreads(const Predicate& predicate)
    {
        for (const Index thread : m_run.getThreads())
            m_matches[thread] = m_matches[thread] != 0 && predicate(thread) ? 1 : 0;
    }

    /// Calls `applyGetter` with a function that maps a thread to the ID called `name`. Returns false if there
    /// is no such ID.
    template <typename Callback>
    bool visitIdGetter(const QString& name, const Callback& applyGetter)
    {
        const auto toNumericId = [](Id id) { return id < 0 ? noValue : static_cast<double>(id); };
        if (name == u"rank")
            applyGetter(
                [&](Index thread) { return toNumericId(m_run.ranks[m_run.processByThread[thread]]); });
        else if (name == u"pid" || name == u"process")
            applyGetter([&](Index thread) { return toNumericId(m_run.pids[m_run.processByThread[thread]]); });
        else if (name == u"tid" || name == u"thread")
            applyGetter([&](Index thread) { return toNumericId(m_run.tids[thread]); });
        else if (name == u"omp")
            applyGetter([&](Index thread) { return toNumericId(m_run.ompRanks[thread]); });
        else
            return false;
        return true;
    }

    /// Calls `applyGetter` with a function that maps a thread to its most used CPU, or to that CPU's core,
    /// socket or NUMA domain.
    template <typename Callback>
    void visitPlacementGetter(const QString& name, const Callback& applyGetter)
    {
        const auto cpuField = name == u"cpu"      ? &HardwareTopology::Cpu::number
                              : name == u"core"   ? &HardwareTopology::Cpu::core
                              : name == u"socket" ? &HardwareTopology::Cpu::socket
                                                  : &HardwareTopology::Cpu::numaDomain;
        const auto isKnown = [&](const HardwareTopology::Cpu& cpu) { return cpu.*cpuField >= 0; };
        if (!m_run.placement.isKnown() ||
            (name != u"cpu" && std::ranges::none_of(m_run.hardware.cpus, isKnown))) {
            m_error = {FilterError::Kind::MissingPlacement, name};
            return;
        }
        const NodeLayout layout(m_run);
        applyGetter([&](Index thread) {
            const int number = layout.getThreadUnit(m_run.placement, thread, cpuField);
            return number >= 0 ? number : noValue;
        });
    }

    /// Tests equality by `matchNodeNames`, and the other relations in natural order.
    void applyNodeCondition(Relation relation, const QString& value)
    {
        // "cn1" must not also match cn10 to cn19.
        ThreadMask nodeMatches = matchNodeNames(value, std::ranges::contains(m_run.nodeNames, value));
        for (const Index node : m_run.getNodes()) {
            const QByteArray name = m_run.nodeNames[node].toUtf8();
            const bool isEquality = relation == Relation::Equal || relation == Relation::NotEqual;
            const bool isEqual = isEquality ? nodeMatches[node] != 0 : m_run.nodeNames[node] == value;
            const int order = isEqual ? 0 : isNaturallyLess(name, value.toUtf8()) ? -1 : 1;
            nodeMatches[node] = evaluateRelation(order, relation, 0, 0) ? 1 : 0;
        }
        retainThreads([&](Index thread) { return nodeMatches[m_run.getThreadNode(thread)] != 0; });
    }

    void applyCondition(const QString& name, Relation relation, const QString& value)
    {
        if (name == u"node" || name == u"host")
            return applyNodeCondition(relation, value);
        static const QRegularExpression numberRangePattern(R"(^(-?\d*[.,]?\d+)(?:-(\d*[.,]?\d+))?[s%]?$)");
        const QRegularExpressionMatch match = numberRangePattern.match(value);
        if (!match.hasMatch()) {
            m_error = {FilterError::Kind::MissingNumber, name};
            return;
        }
        const double low = match.captured(1).replace(',', '.').toDouble();
        const double high = match.hasCaptured(2) ? match.captured(2).replace(',', '.').toDouble() : low;
        const auto applyGetter = [&](const auto& getValue) {
            retainThreads(
                [&](Index thread) { return evaluateRelation(getValue(thread), relation, low, high); });
        };
        if (name == u"rank" && std::ranges::max(m_run.ranks) == noRank) {
            m_error = {FilterError::Kind::MissingRanks, name};
            return;
        }
        if (name == u"cpu" || name == u"core" || name == u"socket" || name == u"numa")
            return visitPlacementGetter(name, applyGetter);
        const bool isOmpTime = name == u"omp" && relation != Relation::Equal && findColumn(name);
        if (!isOmpTime && visitIdGetter(name, applyGetter))
            return;
        if (const Column* column = findColumn(name))
            applyGetter([&](Index thread) { return (*column)[thread]; });
        else
            m_error = {FilterError::Kind::UnknownMetric, name};
    }

    void applyKeyword(const QString& keyword)
    {
        for (const ThreadRole role : {ThreadRole::Compute, ThreadRole::Main, ThreadRole::Helper}) {
            if (keyword.toLower() == getRoleName(role))
                return retainThreads([&](Index thread) { return m_roles.roleOfThread[thread] == role; });
        }
        bool isNumber = false;
        const Id number = keyword.toLongLong(&isNumber);
        const ThreadMask nodeMatches = matchNodeNames(keyword, false);
        ThreadMask nameMatches;
        for (const QString& name : m_run.idNames)
            nameMatches.push_back(name.contains(keyword, Qt::CaseInsensitive) ? 1 : 0);
        const auto matchesId = [&](Id id) {
            if (id < 0)
                return nameMatches[static_cast<std::size_t>(-id - 1)] != 0;
            // An ID matches by prefix, so that rows stay visible while the user types.
            while (isNumber && id > number && number > 0)
                id /= 10;
            return isNumber && id == number;
        };
        retainThreads([&](Index thread) {
            const Index process = m_run.processByThread[thread];
            return nodeMatches[m_run.nodeByProcess[process]] != 0 || matchesId(m_run.tids[thread]) ||
                   matchesId(m_run.pids[process]) ||
                   (isNumber && number >= 0 && m_run.ranks[process] == number);
        });
    }

    ThreadMask matchNodeNames(const QString& text, bool isExactMatch) const
    {
        ThreadMask nodeMatches;
        for (const QString& name : m_run.nodeNames)
            nodeMatches.push_back(
                (isExactMatch ? name == text : name.contains(text, Qt::CaseInsensitive)) ? 1 : 0);
        return nodeMatches;
    }

    /// Finds a column by key, by header alias, or by key prefix: "useful", "mpi".
    const Column* findColumn(const QString& name) const
    {
        if ((name == u"time" && m_displayedColumn.metric.isTime()) || name == m_displayedColumn.metric.key)
            return &m_displayedColumn;
        if (const Column* exactColumn = m_run.findColumn(name))
            return exactColumn;
        const auto it = std::ranges::find_if(m_run.columns, [&](const Column& column) {
            return column.metric.headerAliases.contains(name) || column.metric.key.startsWith(name);
        });
        return it == m_run.columns.end() ? nullptr : &*it;
    }

    const Run& m_run;
    const ThreadRoles& m_roles;
    const Column& m_displayedColumn;
    ThreadMask m_matches;
    std::optional<FilterError> m_error;
};

} // namespace

FilterResult filterThreads(const Run& run, const ThreadRoles& roles, const Column& displayedColumn,
                           const QString& text)
{
    return ThreadFilter(run, roles, displayedColumn).apply(text);
}

} // namespace toposcope
