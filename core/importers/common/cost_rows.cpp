#include "core/importers/common/cost_rows.h"

#include "core/io/profile_limits.h"
#include "core/io/read_error.h"

#include <utility>

namespace toposcope {
namespace {

ThreadValues createSparseValues(const std::vector<float>& denseValues)
{
    std::vector<Index> threads;
    std::vector<float> values;
    for (Index thread = 0; thread < denseValues.size(); ++thread) {
        if (denseValues[thread] != 0) {
            threads.push_back(thread);
            values.push_back(denseValues[thread]);
        }
    }
    return {std::move(threads), std::move(values), static_cast<Index>(denseValues.size())};
}

} // namespace

double validateProfileValue(double value)
{
    if (!(std::abs(value) <= limits::maxProfileValue))
        throwCorruptFile(QString("it holds the value %1, which no profiler measures").arg(value));
    return value;
}

CostRowAccumulator::CostRowAccumulator(const std::vector<Index>& threadByColumn, Index threadCount)
    : m_sumByColumn(threadByColumn.size()), m_columnByThread(threadCount)
{
    for (Index column = 0; column < threadByColumn.size(); ++column) {
        if (threadByColumn[column] == noIndex)
            m_ignoredColumns.push_back(column);
        else
            m_columnByThread[threadByColumn[column]] = column;
    }
}

double CostRowAccumulator::addRows(std::span<const CostRow> rows)
{
    double total = 0;
    for (const CostRow& row : rows)
        total += row.weight * row.source->accumulateRow(row.rowIndex, row.weight, m_sumByColumn, m_buffers);
    for (const Index column : m_ignoredColumns)
        total -= std::exchange(m_sumByColumn[column], 0);
    return validateProfileValue(total);
}

ThreadValues CostRowAccumulator::takeSums(std::span<double> totalByThread, bool dropsNegativeSums)
{
    const std::size_t threadCount = m_columnByThread.size();
    std::vector<float> values(threadCount);
    std::size_t zeroCount = 0;
    for (std::size_t thread = 0; thread < threadCount; ++thread) {
        const double sum = std::exchange(m_sumByColumn[m_columnByThread[thread]], 0);
        if ((sum > minExclusiveCost && sum <= limits::maxProfileValue) ||
            (!dropsNegativeSums && validateProfileValue(sum) < -minExclusiveCost)) [[likely]] {
            totalByThread[thread] += sum;
            values[thread] = static_cast<float>(sum);
        } else {
            m_maxDroppedValue = std::max(m_maxDroppedValue, -validateProfileValue(sum));
            ++zeroCount;
        }
    }
    return zeroCount > threadCount / 2 ? createSparseValues(values) : ThreadValues(std::move(values));
}

} // namespace toposcope
