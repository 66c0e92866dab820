#pragma once

#include "core/analysis/functions/frame_balance.h"
#include "core/report/writers/csv_writer.h"

#include <QJsonObject>

// Writers for a run's functions across its threads. Each outputs the top `maxCount` functions, and as many
// loops.
namespace toposcope {

inline constexpr std::size_t unlimitedCount = std::numeric_limits<std::size_t>::max();

/// Rounds `seconds` to the significant digits that a profile stores.
double roundSeconds(double seconds);

QJsonObject createFunctionsJson(const Analysis& analysis, std::size_t maxCount);
QString formatFunctionsText(const Analysis& analysis, std::size_t maxCount);

/// Writes the header too if `csv` is still empty. Throws WriteError.
void writeFunctionsCsv(CsvWriter& csv, const Analysis& analysis, std::size_t maxCount = unlimitedCount);

} // namespace toposcope
