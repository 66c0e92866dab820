#pragma once

#include "core/analysis/assessment.h"
#include "core/analysis/likely_cause.h"
#include "core/report/messages/finding_text.h"
#include "core/report/messages/verdict.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"

#include <gmock/gmock.h>

namespace toposcope {

inline void PrintTo(FindingKind kind, std::ostream* stream) // NOLINT(readability-identifier-naming)
{
    *stream << getJsonKey(kind).toStdString();
}

} // namespace toposcope

namespace toposcope::test {

using Kind = FindingKind;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// A run with its analysis and the text of its findings.
class AnalyzedRun {
public:
    explicit AnalyzedRun(toposcope::Run run, double relativeThreshold = defaultRelativeThreshold)
        : m_analysis(analyzeRun(std::move(run), relativeThreshold))
    {
    }
    /// Imports `sample` from its topology page only.
    explicit AnalyzedRun(const SampleRun& sample, const ReportStyle& style = {})
        : AnalyzedRun(loadSample(sample, false, style))
    {
    }

    const Analysis* operator->() const { return &m_analysis; }
    const Analysis& operator*() const { return m_analysis; }
    const Finding& operator[](std::size_t i) const { return m_analysis.findings.at(i); }

    template <typename EvidenceType>
    const EvidenceType& getEvidence(std::size_t i = 0) const
    {
        return std::get<EvidenceType>((*this)[i].evidence);
    }
    LikelyCause getLikelyCause(std::size_t i = 0) const { return findLikelyCause(m_analysis, (*this)[i]); }

    std::string getHeadline() const { return createVerdict(m_analysis).headline.toStdString(); }
    std::string getFindingText(std::size_t i = 0) const
    {
        const FindingText findingText = formatFinding(m_analysis, (*this)[i]);
        return QStringList{findingText.title + '.', findingText.evidence, findingText.cause,
                           findingText.advice}
            .join(' ')
            .toStdString();
    }
    std::string getAllText() const
    {
        std::string combinedText = getHeadline();
        for (std::size_t i = 0; i < m_analysis.findings.size(); ++i)
            combinedText += '\n' + getFindingText(i);
        return combinedText;
    }
    std::vector<Kind> getFindingKinds() const
    {
        std::vector<Kind> kinds;
        std::ranges::transform(m_analysis.findings, std::back_inserter(kinds), &Finding::kind);
        return kinds;
    }

private:
    Analysis m_analysis;
};

/// Matches a finding of `groupingKind` that has exactly `threads`.
inline auto hasThreadGroup(GroupingKind groupingKind, IndexRange threads)
{
    return testing::AllOf(testing::Field(&Finding::groupingKind, groupingKind),
                          testing::Field(&Finding::threads, threads.toVector()));
}

/// Returns a run whose threads take 50 s with 0.5% noise, multiplied by `getFactor`.
inline SampleRun createScaledRun(RunShape shape, const std::function<double(ThreadPosition)>& getFactor)
{
    Random random(5);
    return createSampleRun(shape).setActiveTimes([&](ThreadPosition position) {
        return 50 * (1 + 0.005 * random.drawNormal()) * getFactor(position);
    });
}

} // namespace toposcope::test
