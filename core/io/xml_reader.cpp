#include "core/io/xml_reader.h"

#include "core/io/profile_limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

namespace toposcope {

bool XmlReader::enterNextChild()
{
    while (true) {
        const QXmlStreamReader::TokenType token = readToken();
        if (token == QXmlStreamReader::StartElement || token == QXmlStreamReader::EndElement)
            return token == QXmlStreamReader::StartElement;
    }
}

QString XmlReader::readText()
{
    QString text;
    leaveElement(&text);
    return std::move(text).trimmed();
}

void XmlReader::skipElement()
{
    leaveElement(nullptr);
}

void XmlReader::throwSyntaxError(const QString& cause) const
{
    if (m_memberName.isEmpty())
        throw ReadError("the file is cut short or damaged: " + cause, getLine());
    throw ReadError(QString("%1 is cut short or damaged on line %2: %3")
                        .arg(m_memberName, formatInteger(getLine()), cause));
}

/// Returns false at the end of the input.
bool XmlReader::appendChunks(qint64 chunkCount)
{
    QByteArray bytes;
    for (qint64 i = 0; i < chunkCount; ++i) {
        m_progress.advance(0);
        const QByteArray chunk = m_readChunk();
        if (chunk.isEmpty())
            break;
        m_byteCount += chunk.size();
        if (m_byteCount > m_maxBytes)
            throw ReadError(QString("more XML %1 than the limit of %2")
                                .arg(m_memberName.isEmpty() ? "without a new thread" : "in " + m_memberName,
                                     formatByteCount(m_maxBytes)));
        bytes += chunk;
    }
    m_xml.addData(bytes);
    return !bytes.isEmpty();
}

QXmlStreamReader::TokenType XmlReader::readToken()
{
    QXmlStreamReader::TokenType token = m_xml.readNext();
    // Qt rescans an incomplete token from its start, so the input doubles on each attempt to keep the time
    // linear.
    for (qint64 chunkCount = 1;
         m_xml.error() == QXmlStreamReader::PrematureEndOfDocumentError && appendChunks(chunkCount);
         chunkCount *= 2)
        token = m_xml.readNext();
    m_depth += (token == QXmlStreamReader::StartElement) - (token == QXmlStreamReader::EndElement);
    if (m_depth > limits::maxXmlDepth)
        throw ReadError("XML elements are nested deeper than the limit of " +
                        formatInteger(limits::maxXmlDepth));
    if (token == QXmlStreamReader::DTD)
        throwSyntaxError("it has a document type, which no profiler writes");
    if (token == QXmlStreamReader::Invalid || token == QXmlStreamReader::EndDocument) {
        const QString cause = escapeUnprintable(m_xml.errorString());
        throwSyntaxError(cause.left(1).toLower() +
                         cause.mid(1, cause.size() - (cause.endsWith('.') ? 2 : 1)));
    }
    return token;
}

void XmlReader::leaveElement(QString* text)
{
    for (const qint64 depth = m_depth; m_depth >= depth;) {
        const QXmlStreamReader::TokenType token = readToken();
        if (text && token == QXmlStreamReader::Characters)
            *text += m_xml.text();
    }
}

} // namespace toposcope
