#pragma once

#include "core/io/progress.h"

#include <QIODevice>

namespace toposcope {

/// Reads standard input or a named pipe. Unlike with QFile, a blocked read can be canceled.
class Pipe final : public QIODevice {
public:
    /// Opens `path`, or standard input if it is empty. Throws ReadError.
    explicit Pipe(Progress& progress, const QString& path = {});
    ~Pipe() override;

    bool isSequential() const override { return true; }

private:
    qint64 readData(char* data, qint64 maxSize) override;
    qint64 writeData(const char* /*data*/, qint64 /*size*/) override { return -1; }

    Progress& m_progress;
    int m_descriptor;
    bool m_hasEnded = false;
};

} // namespace toposcope
