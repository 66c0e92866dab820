#include "core/io/html/tag_scanner.h"
#include "tests/support/import_helpers.h"

#include <QBuffer>
#include <QDirIterator>

#include <gmock/gmock.h>
#include <libxml/HTMLparser.h>

namespace toposcope::test {
namespace {

/// Collects the text of each table cell from either parser.
struct CellCollector {
    std::vector<std::string> texts;
    bool isInsideCell = false;

    void handleTag(std::uint64_t id, bool isOpeningTag)
    {
        if (id != getTagId("td") && id != getTagId("th"))
            return;
        isInsideCell = isOpeningTag;
        if (isOpeningTag)
            texts.emplace_back();
    }
};

std::vector<std::string> parseCellsWithScanner(const std::string& page, qint64 chunkSize)
{
    /// Returns the page in small chunks, so that every token crosses a buffer boundary.
    class ChunkedBuffer final : public QBuffer {
    public:
        explicit ChunkedBuffer(qint64 maxChunkSize) : m_maxChunkSize(maxChunkSize) {}
        qint64 readData(char* data, qint64 maxSize) override
        {
            return QBuffer::readData(data, std::min(maxSize, m_maxChunkSize));
        }

    private:
        qint64 m_maxChunkSize;
    } buffer(chunkSize);
    buffer.setData(QByteArray::fromStdString(page));
    buffer.open(QIODevice::ReadOnly | QIODevice::Unbuffered);
    Progress progress;
    TextInput input(buffer, progress);
    TagScanner scanner(input);
    CellCollector cells;
    for (Token token = scanner.readToken(); token.kind != Token::Kind::End; token = scanner.readToken()) {
        if (token.kind != Token::Kind::Text)
            cells.handleTag(token.tag, token.kind == Token::Kind::Open);
        else if (cells.isInsideCell)
            appendDecoded(cells.texts.back(), token.text);
    }
    return cells.texts;
}

std::vector<std::string> parseCellsWithLibxml(const std::string& page)
{
    const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
        htmlReadMemory(page.data(), static_cast<int>(page.size()), nullptr, "UTF-8",
                       HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET),
        xmlFreeDoc);
    CellCollector cells;
    const std::function<void(const xmlNode*)> visitNode = [&](const xmlNode* node) {
        for (; node; node = node->next) {
            if (node->type == XML_TEXT_NODE && cells.isInsideCell)
                cells.texts.back() += reinterpret_cast<const char*>(node->content);
            if (node->type != XML_ELEMENT_NODE)
                continue;
            const std::uint64_t id = getTagId(reinterpret_cast<const char*>(node->name));
            cells.handleTag(id, true);
            visitNode(node->children);
            cells.handleTag(id, false);
        }
    };
    visitNode(document->children);
    return cells.texts;
}

/// libxml2 drops some whitespace between tags.
std::vector<std::string> removeWhitespace(std::vector<std::string> texts)
{
    for (std::string& text : texts)
        std::erase_if(text, isSpace);
    return texts;
}

TEST(TagScanner, AgreesWithLibxml2OnGeneratedPages)
{
    const std::vector<std::string> fragments = {"a",
                                                "1.5",
                                                "&amp;",
                                                "&lt;b&gt;",
                                                "&#x25BA;",
                                                "&#8211;",
                                                "&nbsp;",
                                                "é计",
                                                "a & b",
                                                "<br/>",
                                                "<!-- <td>x -->",
                                                "<span title=\"a > b\">c</span>",
                                                "<SPAN title='\">' id=x>d</SPAN>",
                                                "<i title=\">\">e</i>",
                                                "<i title = \" >\" >f</i>",
                                                "<script>if (a < b) s = '<td>';</script>",
                                                "<STYLE>a > b {}</STYLE>",
                                                "<a href=\"x\"\n class=\"it's\">g</a>"};
    Random random(2);
    for (int trial = 0; trial < 200; ++trial) {
        std::string page = "<!DOCTYPE html><html><body><table><tr>";
        for (int cell = 0; cell < 4; ++cell) {
            page += "<td class=\"c\" >";
            for (std::size_t count = random.drawIndex(5); count > 0; --count)
                page += fragments[random.drawIndex(fragments.size())];
            page += "</td>";
        }
        page += "</tr></table></body></html>";
        EXPECT_EQ(parseCellsWithScanner(page, 1 + trial % 40), parseCellsWithLibxml(page)) << page;
    }
    const std::string page = createTopologyPage(createNoisyRun({2, 4, 32}));
    EXPECT_EQ(parseCellsWithScanner(page, 1 << 20), parseCellsWithLibxml(page));
}

TEST(TagScanner, AgreesWithLibxml2OnRealPages)
{
    if (!QFileInfo::exists(REAL_REPORTS))
        GTEST_SKIP() << "there are no real reports at " REAL_REPORTS;
    int pageCount = 0;
    for (QDirIterator file(REAL_REPORTS,
                           {"topology.html", "application.html", "lstopo_threads.html", "saved-page.html"},
                           QDir::Files, QDirIterator::Subdirectories);
         file.hasNext(); ++pageCount) {
        const std::string page = readFile(file.next());
        EXPECT_EQ(removeWhitespace(parseCellsWithScanner(page, 4096)),
                  removeWhitespace(parseCellsWithLibxml(page)))
            << file.filePath().toStdString();
    }
    EXPECT_GT(pageCount, 0);
}

} // namespace
} // namespace toposcope::test
