#include "ui/charts/threads/outlier_labels.h"

#include "core/model/display_names.h"
#include "core/report/messages/thread_text.h"
#include "core/util/format.h"

#include <algorithm>

namespace toposcope {
namespace {

QStringList formatLabelTexts(const ViewSnapshot& snapshot, GroupingKind groupingKind,
                             std::span<const Index> threads, Index extremeThread)
{
    constexpr qsizetype maxLabelLength = 58;
    const ThreadSetName name =
        formatThreadSet(snapshot.getRun(), snapshot.analysis->roles, groupingKind, threads, extremeThread);
    QStringList labels = {name.fullText, name.shortText};
    labels.removeIf([](const QString& label) { return label.size() > maxLabelLength; });
    labels << (threads.size() > 1
                   ? formatCount(std::ssize(threads),
                                 getComputeUnitNoun(snapshot.getRun(), snapshot.analysis->roles))
                   : formatElementId(snapshot.getRun(), getDisplayElement(snapshot.getRun(), extremeThread)));
    labels.removeDuplicates();
    return labels;
}

void addGroupLabels(const ViewSnapshot& snapshot, const OutlierGroup& group,
                    const std::vector<Index>& visibleThreads, std::size_t maxIndividualCount,
                    std::vector<OutlierLabel>& outlierLabels)
{
    const Run& run = snapshot.getRun();
    std::vector<Index> threads;
    std::ranges::set_intersection(group.threads, visibleThreads, std::back_inserter(threads));
    if (threads.empty())
        return;
    if (group.groupingKind == GroupingKind::Threads && threads.size() <= maxIndividualCount &&
        group.outlierClass != OutlierClass::Overloaded) {
        // Several long labels side by side would displace each other.
        const bool usesIdOnly = threads.size() > 3 && run.getNodeCount() == 1 &&
                                (run.getProcessCount() == 1 || run.getProcessCount() == run.getThreadCount());
        for (const Index thread : threads)
            outlierLabels.push_back(
                {thread, usesIdOnly
                             ? QStringList(formatElementId(run, getDisplayElement(run, thread)))
                             : formatLabelTexts(snapshot, GroupingKind::Threads, {&thread, 1}, thread)});
        return;
    }
    // A thread far beyond its group has its own label, so anchor the group label at another thread.
    const auto getAnchorPriority = [&](Index thread) {
        const bool hasLabel = std::ranges::any_of(
            outlierLabels, [&](const OutlierLabel& name) { return name.thread == thread; });
        return std::pair(!hasLabel, isHighOutlier(group.outlierClass) ? (*snapshot.column)[thread]
                                                                      : -(*snapshot.column)[thread]);
    };
    const Index extremeThread = std::ranges::max(threads, {}, getAnchorPriority);
    outlierLabels.push_back(
        {extremeThread,
         formatLabelTexts(snapshot,
                          threads.size() == group.threads.size() ? group.groupingKind : GroupingKind::Threads,
                          threads, extremeThread),
         threads.size()});
}

std::vector<OutlierLabel> createOutlierLabels(const ViewSnapshot& snapshot, std::vector<Index> threads,
                                              std::size_t maxIndividualCount)
{
    if (!std::ranges::is_sorted(threads))
        std::ranges::sort(threads);
    std::vector<const OutlierGroup*> groups;
    for (const OutlierGroup& group : snapshot.outliers->groups)
        groups.push_back(&group);
    std::ranges::stable_sort(groups, std::greater(), &OutlierGroup::median);
    std::vector<OutlierLabel> outlierLabels;
    for (const OutlierGroup* group : groups)
        addGroupLabels(snapshot, *group, threads, maxIndividualCount, outlierLabels);
    return outlierLabels;
}

} // namespace

std::vector<OutlierLabel> OutlierLabeler::createLabels(const ViewSnapshot& snapshot,
                                                       const std::vector<Index>& threads, bool isZoomed)
{
    if (isZoomed)
        return createOutlierLabels(snapshot, threads, m_maxIndividualCount);
    if (!m_unzoomedLabels)
        m_unzoomedLabels = createOutlierLabels(snapshot, threads, m_maxIndividualCount);
    return *m_unzoomedLabels;
}

std::vector<SideLabel> createSideLabels(const Canvas& canvas, const ViewSnapshot& snapshot,
                                        std::span<const OutlierLabel> labels)
{
    std::vector<SideLabel> sideLabels;
    for (const OutlierLabel& label : canvas.isCompact() ? labels.first(0) : labels) {
        const OutlierClass outlierClass = snapshot.getOutlierClass(label.thread);
        sideLabels.push_back(
            {label.thread, label.texts, outlierClass,
             canvas.getColors().getOutlierColor(outlierClass, snapshot.column->metric.badDirection)});
    }
    return sideLabels;
}

} // namespace toposcope
