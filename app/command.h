#pragma once

#include "core/importers/import_options.h"
#include "ui/state/view_snapshot.h"

#include <QCommandLineParser>

#include <stdexcept>

namespace toposcope {

enum class ExitStatus { Success = 0, ThresholdExceeded = 1, InvalidUsage = 2, IoError = 3 };

class UsageError : public std::runtime_error {
public:
    explicit UsageError(const QString& message) : std::runtime_error(message.toStdString()) {}
};

/// Returns the exit status of the threshold `option`, which cannot pass if `diagnostics` report data loss.
ExitStatus getThresholdStatus(const QString& option, bool isExceeded, const Diagnostics& diagnostics);

using Options = QList<QCommandLineOption>;

// The options that `Arguments` interprets. All others are defined next to the code that reads them.
QCommandLineOption createRunOption();
QCommandLineOption createThresholdOption();
QCommandLineOption createScalingOption();
QCommandLineOption createJsonOption();
/// Returns the options that select the displayed metric.
Options createMetricOptions();

/// The parsed arguments of a command. Each getter throws UsageError for an invalid value.
class Arguments {
public:
    explicit Arguments(const QCommandLineParser& parser) : m_parser(parser) {}

    QStringList getReportPaths() const { return m_parser.positionalArguments(); }
    bool hasOption(const QString& option) const { return m_parser.isSet(option); }
    QString getValue(const QString& option) const { return m_parser.value(option); }
    /// Returns all values of a repeatable `option`.
    QStringList getValues(const QString& option) const { return m_parser.values(option); }
    /// Returns the percentage in `option` as a fraction.
    std::optional<double> getFraction(const QString& option) const;
    /// Returns the value of `option`, an integer of at least 1.
    std::optional<std::size_t> getPositiveInteger(const QString& option) const;
    /// Returns the index of the value of `option` in `choices`, or 0 if it is not set.
    int getChoiceIndex(const QString& option, const QStringList& choices) const;

    double getRelativeThreshold() const { return getFraction("gap").value_or(defaultRelativeThreshold); }
    /// Returns the value of `--scaling`, or nullopt if it is not set.
    std::optional<ScalingKind> getScaling() const;
    /// Returns the required `-o` path, which must end with one of `suffixes`.
    QString getOutputPath(const QStringList& suffixes) const;

    /// Imports the report at `path` with the import options of the command line.
    std::shared_ptr<const Report> importReport(const QString& path) const;
    std::optional<std::size_t> getRunIndex(const Report& report, const QString& option = "run") const;
    /// Returns the run that `--run` selects, or all runs if it is not set.
    std::vector<const Run*> getRuns(const Report& report) const;
    /// Returns the element of `columns` that `--metric` selects, or null if it is not set.
    const Column* getMetricColumn(const std::vector<const Column*>& columns) const;
    /// Returns the metric key that `--metric` or `--function` selects, in the form that `ViewSnapshot`
    /// accepts.
    QString getMetricKey() const;
    /// Throws if `--function` is set and identifies no single frame in any of `profiles`. Null profiles are
    /// skipped.
    void validateFunction(const std::vector<const FlatProfile*>& profiles) const;
    /// Throws if the run of `snapshot` lacks the metric or function that `--metric` or `--function` selects.
    void validateMetric(const ViewSnapshot& snapshot) const;
    /// Creates a snapshot of `source` with `--gap`, `--metric`, `--function` and `--scaling` applied.
    ViewSnapshot createSnapshot(const RunRef& source, const RunRef& baseline = {}) const;
    /// Imports the only report and returns a snapshot of the run that `--run` selects, by default the
    /// largest.
    ViewSnapshot loadSnapshot() const;

private:
    const QCommandLineParser& m_parser;
};

struct Command {
    const char* name;
    const char* synopsis;
    const char* description;
    Options options; ///< in addition to `createImportOptions()`, --help and --version
    qsizetype minReportCount;
    qsizetype maxReportCount;
    ExitStatus (*execute)(const Arguments&);
};

/// Returns all commands. The first has an empty name and is the default.
std::vector<Command> createCommands();

/// Returns the options that control the import of a report. Every command accepts them.
Options createImportOptions();
ImportOptions parseImportOptions(const Arguments& arguments);

} // namespace toposcope
