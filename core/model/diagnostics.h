#pragma once

#include <QStringList>

#include <algorithm>
#include <vector>

namespace toposcope {

struct Diagnostic {
    enum class Severity {
        Note,     ///< explains how the input was read
        Warning,  ///< a condition of the measurement that can affect the verdict
        DataLoss, ///< part of the input is missing or unreadable, so no threshold may pass on it
    };

    /// The loader copies a diagnostic with the scope `Report` to every run.
    enum class Scope { Run, Report };

    Severity severity = Severity::Note;
    QString message;
    Scope scope = Scope::Run;

    bool operator==(const Diagnostic&) const = default;
};

/// The messages about an input that every command, view and export shows. Duplicates are dropped.
class Diagnostics {
public:
    void add(Diagnostic diagnostic)
    {
        if (!std::ranges::contains(m_entries, diagnostic))
            m_entries.push_back(std::move(diagnostic));
    }
    void addNote(const QString& message) { add({Diagnostic::Severity::Note, message}); }
    void addWarning(const QString& message) { add({Diagnostic::Severity::Warning, message}); }
    void addDataLoss(const QString& message) { add({Diagnostic::Severity::DataLoss, message}); }
    /// Reports that an entire run of the report is missing or unreadable.
    void addLostRun(const QString& message)
    {
        add({Diagnostic::Severity::DataLoss, message, Diagnostic::Scope::Report});
    }
    void addAll(Diagnostic::Severity severity, const QStringList& messages)
    {
        for (const QString& message : messages)
            add({severity, message});
    }
    void merge(const Diagnostics& other)
    {
        for (const Diagnostic& diagnostic : other)
            add(diagnostic);
    }

    QStringList getMessages(Diagnostic::Severity severity) const
    {
        QStringList messages;
        for (const Diagnostic& diagnostic : m_entries) {
            if (diagnostic.severity == severity)
                messages << diagnostic.message;
        }
        return messages;
    }
    bool hasDataLoss() const
    {
        return std::ranges::contains(m_entries, Diagnostic::Severity::DataLoss, &Diagnostic::severity);
    }

    bool hasLostRun() const
    {
        return std::ranges::any_of(m_entries, [](const Diagnostic& diagnostic) {
            return diagnostic.severity == Diagnostic::Severity::DataLoss &&
                   diagnostic.scope == Diagnostic::Scope::Report;
        });
    }

    std::vector<Diagnostic>::const_iterator begin() const { return m_entries.begin(); }
    std::vector<Diagnostic>::const_iterator end() const { return m_entries.end(); }
    bool empty() const { return m_entries.empty(); }

private:
    std::vector<Diagnostic> m_entries;
};

} // namespace toposcope
