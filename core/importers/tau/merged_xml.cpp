#include "core/importers/tau/merged_xml.h"

#include "core/importers/common/resource_limiter.h"
#include "core/importers/tau/text_file.h"
#include "core/io/csv/row.h"
#include "core/io/profile_limits.h"
#include "core/io/read_error.h"
#include "core/io/xml_reader.h"
#include "core/util/format.h"

#include <QHash>
#include <QStringDecoder>

#include <QIODevice>
#include <map>

namespace toposcope::tau {
namespace {

/// Presents the file, a sequence of XML documents separated by NUL bytes, as one document.
class ConcatenatedDocument {
public:
    explicit ConcatenatedDocument(QIODevice& file) : m_file(file) {}

    /// Returns an empty array at the end of the document.
    QByteArray readChunk()
    {
        if (m_hasEnded)
            return {};
        QByteArray bytes = m_file.read(XmlReader::chunkBytes);
        m_hasEnded = bytes.isEmpty();
        const bool isFirst = !std::exchange(m_hasStarted, true);
        if (isFirst && bytes.startsWith("<?xml"))
            bytes.remove(0, bytes.indexOf('>') + 1);
        // TAU copies metadata byte for byte, in any encoding and with any control character. The characters
        // are replaced, not removed, so that they count towards the limits.
        std::ranges::replace_if(
            bytes, [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; }, ' ');
        const QByteArray chunk =
            (isFirst ? "<all>" : "") + QString(m_decoder(bytes)).toUtf8() + (m_hasEnded ? "</all>" : "");
        return chunk.isEmpty() ? readChunk() : chunk;
    }

private:
    QIODevice& m_file;
    QStringDecoder m_decoder{QStringDecoder::Utf8};
    bool m_hasStarted = false;
    bool m_hasEnded = false;
};

/// Maps the IDs in a thread's profile to metrics and timers.
struct XmlDefinitions {
    std::map<int, QString> metrics;
    QHash<double, Index> timers;
};

class MergedXmlReader {
public:
    MergedXmlReader(QIODevice& file, Progress& progress)
        : m_document(file),
          m_xml([this] { return m_document.readChunk(); }, limits::maxXmlBytesBetweenProfiles, progress)
    {
    }

    Trial read()
    {
        m_xml.enterNextChild();
        while (m_xml.enterNextChild()) {
            while (m_xml.enterNextChild()) {
                if (m_xml.hasName(u"thread"))
                    readThread();
                else if (m_xml.hasName(u"definitions"))
                    readDefinitions();
                else if (m_xml.hasName(u"profile"))
                    readProfile();
                else
                    m_xml.skipElement();
            }
        }
        if (m_trial.metrics.names.isEmpty())
            throw ReadError(
                "the file has no thread's own time; if TAU_SUMMARY was set, run again without it");
        const auto missingCount = std::erase_if(
            m_trial.threads, [](const ThreadRecord& thread) { return thread.callCounts.empty(); });
        if (missingCount > 0)
            m_trial.diagnostics.addDataLoss("Left out " +
                                            formatCount(static_cast<qint64>(missingCount), "thread") +
                                            " without a profile.");
        return std::move(m_trial);
    }

private:
    void readThread()
    {
        const ThreadAddress id{m_xml.getAttribute("node").toInt(), m_xml.getAttribute("context").toInt(),
                               m_xml.getAttribute("thread").toInt()};
        const auto [entry, isNew] = m_threadById.try_emplace(id, m_trial.threads.size());
        if (isNew) {
            m_trial.threads.push_back({id});
            checkLimit(std::ssize(m_trial.threads), limits::maxThreadCount, "threads");
            m_xml.resetByteCount();
        }
        m_threadByName.insert(m_xml.getAttribute("id"), entry->second);
        while (m_xml.enterNextChild())
            readMetadata(m_trial.threads[entry->second].metadata);
    }

    /// Returns the texts of the children named `first` and `second`.
    std::pair<QString, QString> readChildTexts(QStringView first, QStringView second)
    {
        std::pair<QString, QString> texts;
        while (m_xml.enterNextChild()) {
            if (QString* text = m_xml.hasName(first)    ? &texts.first
                                : m_xml.hasName(second) ? &texts.second
                                                        : nullptr)
                *text = m_xml.readText();
            else
                m_xml.skipElement();
        }
        return texts;
    }

    void readMetadata(Metadata& metadata)
    {
        while (m_xml.enterNextChild()) {
            const auto [keyName, value] = readChildTexts(u"name", u"value");
            if (const std::optional<Metadata::Key> key = Metadata::findKey(keyName.toStdString()))
                metadata.set(*key, value.toStdString());
        }
    }

    void readDefinitions()
    {
        const QString thread = m_xml.getAttribute("thread");
        XmlDefinitions& definitions = thread == u"*" ? m_sharedDefinitions : m_definitionsByThread[thread];
        while (m_xml.enterNextChild()) {
            const int id = m_xml.getAttribute("id").toInt();
            if (m_xml.hasName(u"metric")) {
                definitions.metrics[id] = escapeUnprintable(readChildTexts(u"name", u"units").first);
            } else if (m_xml.hasName(u"event")) {
                const auto [name, groups] = readChildTexts(u"name", u"group");
                definitions.timers.insert(id,
                                          m_trial.timers.intern(name.toStdString(), groups.toStdString()));
            } else {
                m_xml.skipElement();
            }
        }
    }

    void readProfile()
    {
        const QString name = m_xml.getAttribute("thread");
        const auto position = m_threadByName.constFind(name);
        if (position == m_threadByName.constEnd())
            m_xml.throwSyntaxError("a profile names a thread that is not defined");
        ThreadRecord& thread = m_trial.threads[*position];
        const XmlDefinitions& threadDefinitions = m_definitionsByThread[name];
        while (m_xml.enterNextChild()) {
            if (!m_xml.hasName(u"interval_data")) {
                m_xml.skipElement();
                continue;
            }
            const std::vector<qsizetype> metrics =
                readMetricList(m_sharedDefinitions.metrics.empty() ? threadDefinitions : m_sharedDefinitions);
            if (thread.callCounts.empty())
                m_xml.resetByteCount();
            // Snapshots are cumulative, so the last one replaces the earlier ones.
            thread = {thread.id, std::move(thread.metadata)};
            readRows(m_xml.readText().toStdString(), metrics,
                     m_sharedDefinitions.timers.empty() ? threadDefinitions : m_sharedDefinitions, thread);
        }
    }

    /// Returns, for each metric of the following rows, its index in the trial, or -1.
    std::vector<qsizetype> readMetricList(const XmlDefinitions& definitions)
    {
        QStringList names;
        for (const QString& id : m_xml.getAttribute("metrics").split(' ', Qt::SkipEmptyParts)) {
            const auto it = definitions.metrics.find(id.toInt());
            if (it == definitions.metrics.end())
                m_xml.throwSyntaxError("a profile names a metric that is not defined");
            names << it->second;
        }
        const MetricList metrics = MetricList::create(names);
        if (m_trial.metrics.names.isEmpty())
            m_trial.metrics = metrics;
        std::vector<qsizetype> positions;
        for (const QString& name : std::as_const(names))
            positions.push_back(m_trial.metrics.names.indexOf(name));
        if (positions[metrics.timeIndex] != static_cast<qsizetype>(m_trial.metrics.timeIndex))
            m_xml.throwSyntaxError("its threads were timed by different clocks");
        return positions;
    }

    /// Reads rows of: timer, call count, subroutine call count, and each metric's exclusive and inclusive
    /// value.
    void readRows(std::string_view text, const std::vector<qsizetype>& metrics,
                  const XmlDefinitions& definitions, ThreadRecord& thread)
    {
        std::vector<double> exclusive(m_trial.metrics.size());
        while (!(text = trimWhitespace(text)).empty()) {
            std::string_view row = text.substr(0, text.find('\n'));
            text.remove_prefix(row.size());
            const auto readNumber = [&] {
                const std::optional<double> number = consumeNumber(row);
                if (!number)
                    m_xml.throwSyntaxError("the profile that ends here has a row that lacks a number");
                return *number;
            };
            const Index timer = definitions.timers.value(readNumber(), noIndex);
            if (timer == noIndex)
                m_xml.throwSyntaxError("the profile that ends here names a timer that is not defined");
            const double calls = readNumber();
            readNumber();
            for (const qsizetype metric : metrics) {
                if (const double value = readNumber(); metric >= 0)
                    exclusive[metric] = value;
                readNumber();
            }
            thread.addTimer(m_trial.timers, timer, calls, exclusive);
        }
    }

    ConcatenatedDocument m_document;
    XmlReader m_xml;
    Trial m_trial;
    std::map<ThreadAddress, std::size_t> m_threadById;
    QHash<QString, std::size_t> m_threadByName;
    XmlDefinitions m_sharedDefinitions;
    std::map<QString, XmlDefinitions> m_definitionsByThread;
};

} // namespace

bool isMergedXml(QByteArrayView head)
{
    std::string_view text = trimWhitespace({head.data(), static_cast<std::size_t>(head.size())});
    consumePrefix(text, "\xEF\xBB\xBF");
    return text.starts_with('<') && text.substr(0, 128).find("<profile_xml>") != std::string_view::npos;
}

Trial readMergedXml(QIODevice& file, Progress& progress)
{
    return MergedXmlReader(file, progress).read();
}

} // namespace toposcope::tau
