#include "core/importers/common/id_gaps.h"

#include "core/model/display_names.h"
#include "core/util/format.h"

#include <algorithm>

namespace toposcope {
namespace {

/// Counts missing numbers, and names the first few.
class MissingIds {
public:
    /// Records the numbers from `firstId` to the maximum of `ids` that `ids` lacks. Sorts `ids`.
    template <typename Formatter>
    void addGaps(std::vector<Id>& ids, Id firstId, const Formatter& formatId)
    {
        constexpr qsizetype maxListedCount = 3;
        if (!std::ranges::is_sorted(ids))
            std::ranges::sort(ids);
        Id expectedId = firstId;
        for (const Id id : ids) {
            for (Id missingId = expectedId; missingId < id && m_names.size() < maxListedCount; ++missingId)
                m_names << formatId(missingId);
            m_count += std::max<Id>(id - expectedId, 0);
            expectedId = std::max(expectedId, id + 1);
        }
    }

    void addDiagnostic(Run& run) const
    {
        if (m_count > 0)
            run.diagnostics.addDataLoss("There is no data for " + formatList(m_names, m_count) +
                                        ", so the results cover only a part of the run.");
    }

private:
    QStringList m_names;
    qint64 m_count = 0;
};

std::size_t countDistinct(std::vector<Id> ids)
{
    if (!std::ranges::is_sorted(ids))
        std::ranges::sort(ids);
    return ids.size() - std::ranges::unique(ids).size();
}

/// Returns true if `ids` start at 0 or 1 and fill more than half of their range, unlike the system's IDs.
bool areOrdinals(const std::vector<Id>& ids)
{
    const auto [minId, maxId] = std::ranges::minmax(ids);
    return (minId == 0 || minId == 1) && std::cmp_less(maxId, 2 * countDistinct(ids));
}

/// Returns the number at which the sequence `ids` is expected to start. A user's numbers may start at 1.
Id selectFirstId(Run& run, std::span<const Id> ids, IdKind idKind, const QString& noun)
{
    if (idKind != IdKind::UserDefined || std::ranges::min(ids) != 1)
        return 0;
    if (ids.size() > 1)
        run.diagnostics.addNote(
            QString("The %1 numbers start at 1. If the run has a %1 0, it is missing.").arg(noun));
    return 1;
}

void diagnoseRankGaps(Run& run, IdKind idKind)
{
    std::vector<Id> ids(std::from_range,
                        run.ranks | std::views::filter([](int rank) { return rank != noRank; }));
    const bool hasRanks = !ids.empty();
    const QString noun = hasRanks ? "rank" : "process";
    if (ids.empty() && idKind == IdKind::UserDefined && areOrdinals(run.pids))
        ids = run.pids;
    else if (idKind != IdKind::ZeroBased && ids.size() < run.getProcessCount())
        return; // an unlabeled process may be any rank
    if (ids.empty())
        return;
    MissingIds missingIds;
    // MPI ranks start at 0 in every input.
    missingIds.addGaps(ids, hasRanks ? 0 : selectFirstId(run, ids, idKind, noun),
                       [&](Id id) { return noun + ' ' + QString::number(id); });
    missingIds.addDiagnostic(run);
}

/// Returns the number of each thread within its process, or an empty vector if threads are not numbered.
std::vector<Id> getThreadNumbers(const Run& run, IdKind idKind)
{
    if (idKind == IdKind::ZeroBased)
        return run.tids;
    if (std::ranges::any_of(run.ompRanks, [](int ompRank) { return ompRank > 0; }))
        return {std::from_range, run.ompRanks};
    const bool isNumbered = idKind == IdKind::UserDefined && run.getThreadCount() > run.getProcessCount() &&
                            areOrdinals(run.tids);
    return isNumbered ? run.tids : std::vector<Id>();
}

void diagnoseThreadGaps(Run& run, IdKind idKind, const std::vector<std::pair<Id, Id>>& skippedThreads)
{
    std::vector<Id> numbers = getThreadNumbers(run, idKind);
    if (numbers.empty())
        return;
    const Id firstId = selectFirstId(run, numbers, idKind, "thread");
    const auto formatThread = [](Id id) { return "thread " + QString::number(id); };
    MissingIds missingIds;
    if (idKind == IdKind::UserDefined && countDistinct(numbers) == numbers.size()) {
        // One sequence runs through all processes.
        missingIds.addGaps(numbers, firstId, formatThread);
        return missingIds.addDiagnostic(run);
    }
    std::vector<Id> ids;
    for (const Index process : run.getProcesses()) {
        const IndexRange threads = run.getProcessThreads(process);
        ids.assign(numbers.begin() + threads.first, numbers.begin() + threads.last);
        // A thread without a number may be any of the missing ones.
        if (std::ranges::contains(ids, Id{noRank}) && idKind != IdKind::ZeroBased)
            continue;
        ids.append_range(
            std::ranges::equal_range(skippedThreads, run.pids[process], {}, &std::pair<Id, Id>::first) |
            std::views::values);
        missingIds.addGaps(ids, firstId, [&](Id id) {
            return formatThread(id) + (run.getProcessCount() > 1
                                           ? " of " + formatShortName(run, {Level::Process, process})
                                           : QString());
        });
    }
    missingIds.addDiagnostic(run);
}

} // namespace

void diagnoseIdGaps(Run& run, IdKind idKind, std::vector<std::pair<Id, Id>> skippedThreads)
{
    std::ranges::sort(skippedThreads);
    diagnoseRankGaps(run, idKind);
    diagnoseThreadGaps(run, idKind, skippedThreads);
}

} // namespace toposcope
