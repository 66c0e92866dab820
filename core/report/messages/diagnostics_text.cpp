#include "core/report/messages/diagnostics_text.h"
#include "core/util/format.h"

#include <QHash>
#include <algorithm>
#include <array>
#include <ranges>

namespace toposcope {

namespace {

/// `labels` has one name for each of `runs`.
Diagnostics mergeLabeledDiagnostics(std::span<const Run* const> runs, const QStringList& labels)
{
    std::vector<Diagnostic> diagnostics;
    QHash<QString, QStringList> labelsByMessage;
    for (const auto& [run, label] : std::views::zip(runs, labels)) {
        for (const Diagnostic& diagnostic : run->diagnostics) {
            if (!labelsByMessage.contains(diagnostic.message))
                diagnostics.push_back(diagnostic);
            labelsByMessage[diagnostic.message] << label;
        }
    }
    std::ranges::stable_sort(diagnostics, std::greater(), &Diagnostic::severity);

    constexpr qsizetype maxLabelCount = 5;
    Diagnostics result;
    for (Diagnostic& diagnostic : diagnostics) {
        const QStringList runLabels = labelsByMessage.value(diagnostic.message);
        if (runLabels.size() < labels.size())
            diagnostic.message.prepend(formatList(runLabels.mid(0, maxLabelCount), runLabels.size()) + ": ");
        result.add(std::move(diagnostic));
    }
    return result;
}

} // namespace

Diagnostics collectDiagnostics(const Run& run)
{
    return mergeLabeledDiagnostics(std::array{&run}, {run.name});
}

Diagnostics collectDiagnostics(std::span<const Run* const> runs)
{
    return mergeLabeledDiagnostics(runs,
                                   runs | std::views::transform(&Run::name) | std::ranges::to<QStringList>());
}

Diagnostics collectDiagnostics(const Run& before, const Run& after)
{
    return mergeLabeledDiagnostics(std::array{&before, &after}, {"Before", "After"});
}

QString getSeverityLabel(Diagnostic::Severity severity)
{
    return severity == Diagnostic::Severity::Note ? "Note" : "Warning";
}

} // namespace toposcope
