#pragma once

#include "tests/support/import_helpers.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

namespace toposcope::test {

struct ProcessResult {
    int exitCode = 0;
    std::string standardOutput;
    std::string standardError;

    QJsonValue parseJson() const
    {
        return QJsonDocument::fromJson(QByteArray::fromStdString(standardOutput)).object();
    }
};

/// Runs the built executable without a display. Each of `environmentVariables` has the form "NAME=value".
inline ProcessResult runProgram(const QStringList& arguments, const std::string& input = {},
                                const QStringList& environmentVariables = {})
{
    const TemporaryDirectory configDirectory;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    environment.insert("XDG_CONFIG_HOME", configDirectory.getPath());
    for (const QString& variable : environmentVariables)
        environment.insert(variable.section('=', 0, 0), variable.section('=', 1));
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(PROGRAM, arguments);
    process.write(input.data(), std::ssize(input));
    process.closeWriteChannel();
    process.waitForFinished(120'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardOutput().toStdString(), process.readAllStandardError().toStdString()};
}

} // namespace toposcope::test
