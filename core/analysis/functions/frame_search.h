#pragma once

#include "core/model/flat_profile.h"

namespace toposcope {

/// Returns a metric key for the function or loop `frameId`. The key is also valid in other runs of the
/// program.
QString createFrameKey(const FlatProfile& profile, Index frameId);
/// Returns a metric key that resolves to the result of `findFramesByName` for `name`.
QString createFrameKeyFromName(const QString& name);
bool isFrameKey(QStringView key);
/// Returns the frame for `key`, or `noIndex` if `profile` lacks it or the name in `key` is ambiguous.
Index findFrameByKey(const FlatProfile& profile, const QString& key);

/// Returns the frames that match `name`: a full name, a short name or a pattern with `*`, each with an
/// optional "@module". "solver.c:12-30" identifies a loop. Of frames that no name can distinguish, such as
/// compiler-generated versions of one loop, only the one with the most time is returned.
std::vector<Index> findFramesByName(const FlatProfile& profile, const QString& name);

} // namespace toposcope
