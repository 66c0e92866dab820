#include "core/io/html/page_reader.h"

#include "core/io/csv/row_pipeline.h"
#include "core/io/html/tag_scanner.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <vector>

namespace toposcope {
namespace {

/// A row's id attribute is "_tr_TABLE_1_2_3", with one number per level.
int parseRowDepth(std::string_view attributes)
{
    return static_cast<int>(std::ranges::count(findAttributeValue(attributes, "id"), '_')) - 2;
}

/// Returns the last argument in ondblclick="_action(this, 'topo/page.html');".
std::string_view parseRowLink(std::string_view attributes)
{
    if (attributes.find('\'') == noColumn)
        return {}; // searching forwards is many times faster
    const std::size_t end = attributes.rfind('\'');
    const std::size_t startOffset = end == noColumn ? noColumn : attributes.substr(0, end).rfind('\'');
    return startOffset == noColumn ? std::string_view()
                                   : attributes.substr(startOffset + 1, end - startOffset - 1);
}

class PageReader {
public:
    PageReader(TextInput& input, PageVisitor& visitor) : m_input(input), m_visitor(visitor) {}

    void read()
    {
        try {
            readTokens();
        } catch (const ReadError&) {
            m_rowPipeline.flush(); // an error in an earlier row takes precedence
            throw;
        }
    }

private:
    void readTokens()
    {
        m_input.setRowDeadline(limits::maxPageBytesBetweenRows);
        m_input.rejectNullBytes();
        TagScanner scanner(m_input);
        for (Token token = scanner.readToken(); token.kind != Token::Kind::End; token = scanner.readToken()) {
            if (token.kind == Token::Kind::Text)
                addText(token.text);
            else if (m_tableState == TableState::None)
                handleTagOutsideTable(token);
            else if (!handleTagInsideTable(token))
                return;
            if (token.kind == Token::Kind::Close && m_tableState == TableState::Reading &&
                !m_cellStarts.empty())
                addPlainCells(scanner);
        }
        scanner.checkPageClosed();
        if (m_tableState != TableState::None)
            throw ReadError("the page is cut short: it ends inside a table", m_input.getLineNumber());
    }

    /// A table that the visitor declines has the state None, because some versions put their settings in a
    /// layout table.
    enum class TableState { None, AwaitingHeader, Reading };
    enum class Capture { None, Title, Heading, Key, Value, Cell };

    void addPlainCells(TagScanner& scanner)
    {
        while (const std::optional<std::string_view> text = scanner.takePlainCell()) {
            beginCell();
            m_text += *text;
            m_capture = Capture::None;
        }
    }

    void addText(std::string_view text)
    {
        if (m_capture == Capture::None)
            return;
        appendDecoded(m_text, text);
        const std::size_t startOffset = m_capture == Capture::Cell ? m_cellStarts.back() : 0;
        if (m_text.size() - startOffset <= limits::maxCellBytes)
            return;
        if (m_tableState == TableState::Reading || m_capture == Capture::Value)
            throw ReadError("a cell is longer than the limit of " + formatByteCount(limits::maxCellBytes),
                            m_input.getLineNumber());
        m_capture = Capture::None;
    }

    void handleTagOutsideTable(const Token& token)
    {
        const bool isOpeningTag = token.kind == Token::Kind::Open;
        if (m_capture == Capture::Value)
            m_visitor.visitSetting(m_key, takeText());
        switch (token.tag) {

        case getTagId("title"):
            if (isOpeningTag)
                beginCapture(Capture::Title);
            else if (m_capture == Capture::Title)
                m_visitor.visitTitle(takeText());
            break;
        case getTagId("h3"):
            if (isOpeningTag)
                beginCapture(Capture::Heading);
            else if (m_capture == Capture::Heading)
                m_visitor.visitHeading(takeText());
            break;
        case getTagId("b"):
            if (isOpeningTag && m_capture == Capture::None)
                beginCapture(Capture::Key);
            else if (m_capture == Capture::Key)
                endKey();
            break;
        case getTagId("table"):
            if (isOpeningTag)
                beginTable();
            break;
        default:
            break;
        }
    }

    bool handleTagInsideTable(const Token& token)
    {
        const bool isOpeningTag = token.kind == Token::Kind::Open;
        switch (token.tag) {
        case getTagId("td"):
        case getTagId("th"):
            m_capture = Capture::None;
            if (m_tableState == TableState::AwaitingHeader && m_cellStarts.empty() &&
                token.tag == getTagId("td"))
                m_tableState = TableState::None;
            else if (isOpeningTag)
                beginCell();
            break;
        case getTagId("tr"):
            endRow();
            if (isOpeningTag && m_tableState == TableState::Reading) {
                m_depth = parseRowDepth(token.text);
                m_link = parseRowLink(token.text);
            }
            break;
        case getTagId("table"):
            return endTable(isOpeningTag);
        default:
            break;
        }
        return true;
    }

    void beginCapture(Capture captureKind)
    {
        m_capture = captureKind;
        m_text.clear();
    }

    QString takeText()
    {
        m_capture = Capture::None;
        std::ranges::replace(m_text, '\n', ' ');
        return decodeInputText(trimWhitespace(m_text)).replace(QChar::Nbsp, ' ');
    }

    void endKey()
    {
        m_key = takeText();
        if (m_key.endsWith(':')) {
            m_key.chop(1);
            beginCapture(Capture::Value);
        }
    }

    void beginTable()
    {
        m_tableState = TableState::AwaitingHeader;
        beginCapture(Capture::None);
    }

    /// A nested table replaces the enclosing one.
    bool endTable(bool startsNestedTable)
    {
        endRow();
        m_rowPipeline.flush();
        const bool shouldContinue = m_tableState != TableState::Reading || m_visitor.endTable();
        m_tableState = startsNestedTable ? TableState::AwaitingHeader : TableState::None;
        return shouldContinue;
    }

    void beginCell()
    {
        if (m_cellStarts.empty())
            m_rowLine = m_input.getLineNumber();
        if (std::ssize(m_cellStarts) >= limits::maxColumnCount)
            throw ReadError("a row has more cells than the limit of " + formatInteger(limits::maxColumnCount),
                            m_rowLine);
        m_cellStarts.push_back(m_text.size());
        m_capture = Capture::Cell;
    }

    void endRow()
    {
        if (m_cellStarts.empty())
            return;
        m_cellStarts.push_back(m_text.size());
        m_cells.clear();
        for (std::size_t i = 0; i + 1 < m_cellStarts.size(); ++i)
            m_cells.push_back(
                trimWhitespace({m_text.data() + m_cellStarts[i], m_cellStarts[i + 1] - m_cellStarts[i]}));
        const Row row{m_cells, m_rowLine, m_depth, m_link};
        if (m_tableState == TableState::Reading) {
            m_rowPipeline.add(row);
            m_input.setRowDeadline(limits::maxPageBytesBetweenRows);
        } else {
            m_tableState = m_visitor.beginTable(row) ? TableState::Reading : TableState::None;
        }
        m_cellStarts.clear();
        beginCapture(Capture::None);
    }

    TextInput& m_input;
    PageVisitor& m_visitor;
    TableState m_tableState = TableState::None;
    Capture m_capture = Capture::None;

    std::string m_text;
    QString m_key;
    std::vector<std::size_t> m_cellStarts;
    std::vector<std::string_view> m_cells;
    qint64 m_rowLine = 0;
    int m_depth = 0;
    std::string m_link;
    RowPipeline m_rowPipeline{[&visitor = m_visitor](const Row& row) { visitor.visitRow(row); }};
};

} // namespace

bool looksLikeHtml(std::string_view prefix)
{
    // Check the first four lines, because a page may follow a code fence or a line of text.
    for (int line = 0; line < 4; ++line) {
        prefix = trimWhitespace(prefix);
        for (const std::string_view tag :
             {"<!doctype", "<!--", "<?xml", "<html", "<head", "<meta", "<body", "<div", "<table"}) {
            if (startsWithIgnoringCase(prefix, tag))
                return true;
        }
        const std::string_view text = prefix.substr(0, prefix.find('\n'));
        if (text.find_first_of(",;\t|") != noColumn)
            break;
        prefix.remove_prefix(text.size());
    }
    return false;
}

void readPage(TextInput& input, PageVisitor& visitor)
{
    PageReader(input, visitor).read();
}

} // namespace toposcope
