#pragma once

#include "core/model/report.h"

// Display names of nodes, processes and threads. A process is called a rank only if the input labels it as
// one.
namespace toposcope {

/// Returns the label of a tree row: "Node cn17", "Rank 3 · PID 4711", "Thread 4712".
QString formatRowLabel(const Run& run, TopologyElement element);
/// Returns the text that identifies `element` among its siblings: "cn17", "3", "4712".
QString formatElementId(const Run& run, TopologyElement element);
/// Returns "node", "rank", "process" or "thread".
QString getElementNoun(const Run& run, TopologyElement element);
/// Returns the noun and the ID: "rank 3", "thread 4712".
QString formatShortName(const Run& run, TopologyElement element);
/// Returns the short name with the ancestors needed to make it unique: "thread 4712 of rank 3 on cn17".
QString formatQualifiedName(const Run& run, TopologyElement element);
/// Returns the process of `thread` if that is single-threaded and the run has several processes; otherwise
/// the thread.
TopologyElement getDisplayElement(const Run& run, Index thread);

QString getRoleName(ThreadRole role);
/// Returns, for example, "1 node, 16 processes, 16 threads".
QString formatRunShape(const Run& run);
/// Returns the report's title, followed by the run's name if the report has several runs.
QString formatRunTitle(const Report& report, const Run& run);

} // namespace toposcope
