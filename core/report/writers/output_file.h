#pragma once

#include <QIODevice>
#include <QStringList>

#include <functional>
#include <stdexcept>

namespace toposcope {

class WriteError : public std::runtime_error {
public:
    explicit WriteError(QString cause, const QString& target = "the output");
    const QString& getCause() const { return m_cause; }

private:
    QString m_cause;
};

/// Replaces `path` with the output of `writeContent`, or throws WriteError and leaves it unchanged. All files
/// are written through this function. It refuses to replace one of `inputs` or a file below one, and to write
/// PNG, SVG, PDF or CSV content under another type's extension.
void writeFile(const QString& path, const QStringList& inputs,
               const std::function<void(QIODevice&)>& writeContent);

/// Throws WriteError unless all `bytes` were written.
void writeAll(QIODevice& output, QByteArrayView bytes);

} // namespace toposcope
