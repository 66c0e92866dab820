#include "core/analysis/layout/thread_order.h"
#include "tests/support/scenarios.h"

#include <gtest/gtest.h>

#include <array>

namespace toposcope::test {
namespace {

TEST(IndexSorter, MatchesStableSortForAnySize)
{
    Random random(3);
    for (const Index size : {2U, 100U, 5000U}) {
        std::vector<double> keys(2 * size);
        for (double& key : keys)
            key = std::array{noValue,
                             0.0,
                             -0.0,
                             50 + 1e-9 * random.drawNormal(),
                             std::round(9 * random.drawNormal()),
                             1e9 * random.drawNormal()}
                      .at(random.drawIndex(6));
        for (const Qt::SortOrder order : {Qt::AscendingOrder, Qt::DescendingOrder}) {
            std::vector<Index> actual = IndexRange{size, 2 * size}.toVector();
            std::vector<Index> expected = actual;
            IndexSorter(order).sort(actual, [&](Index i) { return keys[i]; });
            std::ranges::stable_sort(expected, {}, [&](Index i) {
                return std::isnan(keys[i]) ? 1e99 : order == Qt::AscendingOrder ? keys[i] : -keys[i];
            });
            EXPECT_EQ(actual, expected) << size;
        }
    }
}

} // namespace
} // namespace toposcope::test
