#include "core/analysis/layout/histogram_bins.h"
#include "tests/support/scenarios.h"

#include <gmock/gmock.h>

#include <cmath>

namespace toposcope::test {
namespace {

using testing::SizeIs;

BrokenAxisBins createBins(const std::vector<double>& values, double normalMin, double normalMax,
                          int requestedCount = 0)
{
    return {BrokenAxisBins::Partition::fromSamples({values}, SampleExtent{normalMin, normalMax}),
            requestedCount};
}

TEST(BrokenAxisBins, BreaksAxisOnlyForDistantTails)
{
    EXPECT_THAT(createBins({10, 10.5, 11, 12.5}, 10, 11).getSegments(), SizeIs(1));
    EXPECT_THAT(createBins({10, 10.5, 11, 30}, 10, 11).getSegments(), SizeIs(2));
    EXPECT_THAT(createBins({0, 10, 10.5, 11, 30}, 10, 11).getSegments(), SizeIs(3));
    EXPECT_EQ(createBins({10, 10.5, 11, 30}, 10, 11).getValuePosition(20), std::nullopt);
}

TEST(BrokenAxisBins, DoesNotCompressLargeTail)
{
    std::vector<double> values = {4.1, 4.15, 4.2, 4.2, 4.25, 9000};
    for (int i = 0; i < 40; ++i)
        values.push_back(5 + i / 4.0);
    const BrokenAxisBins bins = createBins(values, 4.1, 4.25);
    EXPECT_GT(*bins.getValuePosition(14.75) - *bins.getValuePosition(5), 0.5 * bins.getAxisLength());
    EXPECT_THAT(bins.getSegments(), SizeIs(2));
}

TEST(BrokenAxisBins, ReservesAxisForBodyWithLongTail)
{
    std::vector<double> values(20, 10.5);
    values.insert(values.end(), {10, 11, 20, 300, 9000});
    const BrokenAxisBins bins = createBins(values, 10, 11);
    EXPECT_GT(*bins.getValuePosition(11) - *bins.getValuePosition(10), 0.45 * bins.getAxisLength());
}

TEST(BrokenAxisBins, CoversEveryValueWithOrderedDisjointBins)
{
    Random random(7);
    for (int trial = 0; trial < 2000; ++trial) {
        const double center = std::pow(10, 8 * random.drawUniform() - 4);
        const double spread = center * std::pow(10, -5 * random.drawUniform());
        std::vector<double> values = {center - spread, center, center + spread};
        for (std::size_t i = random.drawIndex(6); i > 0; --i)
            values.push_back(center + random.drawNormal() * spread * std::pow(10, 4 * random.drawUniform()));
        const BrokenAxisBins bins =
            createBins(values, values[0], values[2], static_cast<int>(random.drawIndex(40)));
        for (const double value : values) {
            const int bin = bins.getBinIndex(value);
            ASSERT_GE(bin, 0) << trial;
            ASSERT_EQ(bins.findNearestBin(bins.getBinPosition(bin) + 0.5), bin) << trial;
        }
        for (int bin = 1; bin < bins.getBinCount(); ++bin)
            ASSERT_GE(bins.getLowerEdge(bin), bins.getUpperEdge(bin - 1) - 1e-6 * spread) << trial;
    }
}

} // namespace
} // namespace toposcope::test
