#pragma once

#include "core/analysis/analysis.h"

namespace toposcope {

/// Assigns threads to the columns of a narrow chart: by peer group, then the helper threads, each in report
/// order. Adjacent threads share a column if there are too many, but two peer groups never do.
class ThreadColumns {
public:
    struct Block {
        Index peerGroup = noIndex; ///< as returned by `getPeerGroup`
        Index threadCount = 0;
        IndexRange columns;
    };
    /// The time with the largest absolute value in a column.
    struct Peak {
        double seconds = 0;
        Index thread = 0;
    };

    ThreadColumns() = default;
    /// Creates about `maxColumnCount` columns for the ordered `threads` between the fractions `from` and
    /// `to`.
    ThreadColumns(const Analysis& analysis, IndexRange threads, Index maxColumnCount, double from = 0,
                  double to = 1);

    Index getColumnCount() const { return static_cast<Index>(m_firstThreads.size()); }
    const std::vector<Block>& getBlocks() const { return m_blocks; }
    /// Returns the column of `thread`, or `noIndex` if it is not visible.
    Index getColumnIndex(Index thread) const { return m_columnOfThread[thread]; }
    Index getFirstThread(Index column) const { return m_firstThreads[column]; }

    std::vector<Peak> computePeaks(const ThreadValues& times) const;
    /// Returns, for each column, whether any of its threads satisfies `predicate`.
    template <typename Predicate>
    std::vector<bool> findMatchingColumns(const Predicate& predicate) const
    {
        std::vector<bool> hasMatch(getColumnCount());
        for (Index thread = 0; thread < m_columnOfThread.size(); ++thread) {
            if (const Index column = getColumnIndex(thread);
                column != noIndex && !hasMatch[column] && predicate(thread))
                hasMatch[column] = true;
        }
        return hasMatch;
    }

private:
    std::vector<Block> m_blocks;
    std::vector<Index> m_columnOfThread;
    std::vector<Index> m_firstThreads;
};

} // namespace toposcope
