#include "tests/support/detector_trials.h"

#include <QString>

#include <iostream>

// Prints the outlier detection rates for docs/metrics.md. An optional argument divides the number of trials.

using namespace toposcope::test;

namespace {

/// Tracks the worst rate over all run sizes, which is the rate that a user can rely on.
class WorstRate {
public:
    explicit WorstRate(bool isHigherBetter) : m_isHigherBetter(isHigherBetter), m_rate(isHigherBetter ? 1 : 0)
    {
    }

    void add(std::size_t hitCount, std::size_t totalCount)
    {
        const double rate =
            totalCount > 0 ? static_cast<double>(hitCount) / static_cast<double>(totalCount) : m_rate;
        m_rate = m_isHigherBetter ? std::min(m_rate, rate) : std::max(m_rate, rate);
    }
    std::string formatCell() const { return QString::number(100 * m_rate, 'f', 1).toStdString() + "% | "; }

private:
    bool m_isHigherBetter;
    double m_rate;
};

void printRow(const NoiseProfile& noise, std::size_t divisor)
{
    WorstRate falsePositiveRate(false);
    WorstRate largeStragglerRate(true);
    WorstRate smallStragglerRate(true);
    WorstRate groupRate(true);
    for (const RunShape shape : {RunShape{1, 1, 32}, RunShape{2, 2, 8}, RunShape{4, 64, 1},
                                 RunShape{4, 4, 16}, RunShape{80, 8, 16}, RunShape{782, 8, 16}}) {
        const std::size_t threadCount = shape.nodeCount * shape.processesPerNode * shape.threadsPerProcess;
        const std::size_t trialCount = (threadCount > 1000 ? 300 : 3000) / divisor;
        const DetectionScore balancedScore = runTrials(shape, noise, Fault::None, 0, 2 * trialCount);
        falsePositiveRate.add(balancedScore.falsePositiveCount, balancedScore.runCount);
        for (const auto& [worstRate, slowdown] :
             {std::pair(&largeStragglerRate, 0.25), std::pair(&smallStragglerRate, 0.12)}) {
            const DetectionScore score = runTrials(shape, noise, Fault::Straggler, slowdown, trialCount);
            worstRate->add(score.detectedCount, score.injectedCount);
        }
        for (const Fault fault : {Fault::SerialMainThreads, Fault::SlowRank, Fault::SlowNode,
                                  Fault::SlowThreadIndex, Fault::SlowHalf}) {
            const DetectionScore score =
                runTrials(shape, noise, fault, 0.12,
                          shape.threadsPerProcess > 1 && shape.nodeCount > 1 ? trialCount / 3 : 0);
            groupRate.add(score.groupDetectionCount, score.runCount);
        }
    }
    std::cout << "| " << noise.name << " | " << falsePositiveRate.formatCell()
              << largeStragglerRate.formatCell() << smallStragglerRate.formatCell() << groupRate.formatCell()
              << '\n';
}

} // namespace

int main(int argc, char* argv[])
{
    const std::size_t divisor = std::max(1, argc > 1 ? QString(argv[1]).toInt() : 1);
    std::cout << "| Noise | False alarms | One thread, 25% slow | One thread, 12% slow | A group, 12% slow "
                 "|\n|---|--:|--:|--:|--:|\n";
    for (const NoiseProfile& noise : noiseProfiles)
        printRow(noise, divisor);
}
