#pragma once

#include "core/io/progress.h"

#include <QXmlStreamReader>
#include <functional>

namespace toposcope {

/// Iterates over the elements of an XML document. Malformed input throws ReadError.
class XmlReader {
public:
    static constexpr qint64 chunkBytes = qint64{64} << 10;

    /// `readChunk` returns the next bytes of the document, or none at its end. Reading more than `maxBytes`
    /// throws ReadError. `memberName` names the document if it is a member of the file that the user opened.
    XmlReader(std::function<QByteArray()> readChunk, qint64 maxBytes, Progress& progress,
              QString memberName = {})
        : m_readChunk(std::move(readChunk)), m_maxBytes(maxBytes), m_progress(progress),
          m_memberName(std::move(memberName))
    {
        m_xml.setNamespaceProcessing(false);
    }

    /// Restarts the count of bytes to which `maxBytes` applies.
    void resetByteCount() { m_byteCount = 0; }

    /// Enters the next child of the current element. If there is none, leaves the current element and returns
    /// false.
    bool enterNextChild();
    bool hasName(QStringView name) const { return m_xml.qualifiedName() == name; }
    QString getAttribute(const char* name) const
    {
        return m_xml.attributes().value(QLatin1String(name)).toString();
    }
    /// Returns the trimmed text of the current element and leaves it.
    QString readText();
    void skipElement();

    qint64 getLine() const { return m_xml.lineNumber(); }
    [[noreturn]] void throwSyntaxError(const QString& cause) const;

private:
    QXmlStreamReader::TokenType readToken();
    bool appendChunks(qint64 chunkCount);
    void leaveElement(QString* text);

    QXmlStreamReader m_xml;
    std::function<QByteArray()> m_readChunk;
    qint64 m_maxBytes;
    qint64 m_byteCount = 0;
    qint64 m_depth = 0;
    Progress& m_progress;
    QString m_memberName;
};

} // namespace toposcope
