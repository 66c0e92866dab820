#pragma once

#include "core/model/run.h"

#include <algorithm>
#include <optional>
#include <span>

namespace toposcope {

/// Equal-width intervals with a round width that cover a set of values. Each includes its lower edge.
struct Bins {
    double start = 0;
    double width = 1;
    int count = 1;

    double getEdge(int bin) const { return start + bin * width; }
    bool containsValue(double value) const { return getPosition(value) >= 0 && getPosition(value) < count; }
    int getBinIndex(double value) const
    {
        return static_cast<int>(std::clamp(getPosition(value), 0.0, count - 1.0));
    }
    /// Returns the offset of `value` from `start`, in bins. The epsilon keeps a value on an edge from being
    /// rounded into the bin below.
    double getPosition(double value) const { return (value - start) / width + 1e-7; }
    /// Returns the number of decimals that prints the edges exactly.
    int getDecimalCount() const;
};

/// The properties of one or more samples that determine their bins.
struct SampleExtent {
    double min = 0;
    double max = 0;
    double resolution = 0; ///< the quantization step of the values
    std::size_t count = 0;

    static SampleExtent fromSamples(std::initializer_list<std::span<const double>> samples);
};

int computeDefaultBinCount(std::size_t sampleSize);
/// Returns at most about `requestedCount` bins, or a default for the sample size if it is 0. No bin is
/// narrower than the resolution.
Bins chooseBins(const SampleExtent& extent, int requestedCount = 0);

/// Returns the smallest of 1, 2 or 5 times a power of ten that is at least `step`.
double roundUpStep(double step);
/// Returns the number of decimals that multiples of the round `step` need.
int computeStepDecimals(double step);

/// Histogram bins for the body of a sample, and separate bins for each distant tail, numbered consecutively.
/// On the axis each bin is one unit wide, and an axis break separates two segments.
class BrokenAxisBins {
public:
    using Samples = std::initializer_list<std::span<const double>>;

    struct Segment {
        Bins bins;
        int firstBin = 0;
        double position = 0; ///< axis position of the lower end

        double getEndPosition() const { return position + bins.count; }
        double getValuePosition(double value) const { return position + (value - bins.start) / bins.width; }
    };

    /// The extents below, in and above the body. A tail that is close to the body is merged into it.
    struct Partition {
        std::optional<SampleExtent> lowTail;
        SampleExtent body;
        std::optional<SampleExtent> highTail;

        /// Partitions `samples`. `normalRange` is the range of the non-outliers; without it there are no
        /// tails.
        static Partition fromSamples(Samples samples, const std::optional<SampleExtent>& normalRange);
    };

    BrokenAxisBins() : BrokenAxisBins({Bins()}) {}
    /// Creates about `requestedCount` bins in total, or a default for the sample size if it is 0.
    BrokenAxisBins(const Partition& partition, int requestedCount);
    /// Returns finer bins for the axis positions `from` to `to`.
    BrokenAxisBins zoomToRange(double from, double to, double resolution) const;

    const std::vector<Segment>& getSegments() const { return m_segments; }
    int getBinCount() const { return m_segments.back().firstBin + m_segments.back().bins.count; }
    double getAxisLength() const { return m_segments.back().getEndPosition(); }

    /// Returns the index of the bin that contains `value`, or -1.
    int getBinIndex(double value) const
    {
        for (const Segment& segment : m_segments) {
            if (const double binPosition = segment.bins.getPosition(value);
                binPosition >= 0 && binPosition < segment.bins.count)
                return segment.firstBin + static_cast<int>(binPosition);
        }
        return -1;
    }
    double getLowerEdge(int bin) const;
    double getUpperEdge(int bin) const;
    /// Returns the number of decimals that prints all edges exactly.
    int getDecimalCount() const;

    double getBinPosition(int bin) const;
    /// Returns the axis position of `value`, or nullopt inside a break or beyond the ends.
    std::optional<double> getValuePosition(double value) const;
    int findNearestBin(double position) const;

private:
    explicit BrokenAxisBins(const std::vector<Bins>& segments);
    const Segment& getSegment(int bin) const;

    std::vector<Segment> m_segments;
};

} // namespace toposcope
