#include "core/util/format.h"

#include <QLocale>
#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <ranges>

namespace toposcope {
namespace {

bool roundsToZero(double value, int decimals)
{
    return std::abs(value) < 0.5 * std::pow(10.0, -decimals);
}

/// Returns true for code points that control a terminal, reorder text or make different names look identical.
bool isInvisible(char32_t codePoint)
{
    const QChar::Category category = QChar::category(codePoint);
    const bool isFiller = codePoint == 0x34f || codePoint == 0x115f || codePoint == 0x1160 ||
                          codePoint == 0x17b4 || codePoint == 0x17b5 || codePoint == 0x3164 ||
                          codePoint == 0xffa0;
    // The last two selectors of the first block stay, because emoji use them.
    const bool isVariationSelector = (codePoint >= 0x180b && codePoint <= 0x180f) ||
                                     (codePoint >= 0xfe00 && codePoint <= 0xfe0d) ||
                                     (codePoint >= 0xe0000 && codePoint <= 0xe0fff);
    return category == QChar::Other_Control || category == QChar::Other_Format ||
           category == QChar::Other_Surrogate || category == QChar::Separator_Line ||
           category == QChar::Separator_Paragraph || QChar::isNonCharacter(codePoint) || isFiller ||
           isVariationSelector;
}

constexpr qsizetype preferredMaxLength = 48;

/// Returns the length of the operator name at the start of `text` if it contains brackets, otherwise 0.
qsizetype getOperatorLength(QStringView text)
{
    constexpr QStringView keyword = u"operator";
    if (!text.startsWith(keyword))
        return 0;
    const QStringView suffix = text.mid(keyword.size());
    for (const QStringView symbol :
         {u"()", u"<=>", u"<<=", u">>=", u"<<", u">>", u"<=", u">=", u"->", u"<", u">"}) {
        if (suffix.startsWith(symbol))
            return keyword.size() + symbol.size();
    }
    return 0;
}

/// Removes parameter lists and replaces template arguments with an ellipsis.
QString stripArguments(QStringView name)
{
    QString stripped;
    int depth = 0;
    for (qsizetype i = 0; i < name.size(); ++i) {
        if (const qsizetype length = getOperatorLength(name.mid(i)); length > 0) {
            stripped += depth == 0 ? name.mid(i, length) : QStringView();
            i += length - 1;
        } else if (name[i] == u'<' || name[i] == u'(') {
            stripped += depth == 0 && name[i] == u'<' ? u"<…>" : u"";
            ++depth;
        } else if (depth > 0 && (name[i] == u'>' || name[i] == u')')) {
            --depth;
        } else if (depth == 0) {
            stripped += name[i];
        }
    }
    return stripped;
}

QString simplifyCppSignature(QString name)
{
    static const QRegularExpression annotations(R"(\(anonymous namespace\)::|\[abi:\w+\]|\s\[with\s.*$)");
    static const QRegularExpression qualifiers(R"(\s(const|volatile|noexcept|&&?)(?=$|::|\s))");
    static const QRegularExpression clone(R"(\s?\[clone ([^\]]*)\])");
    static const QRegularExpression returnType(
        R"(^(?:(?!\S*operator\b|OpenMP_)[\w:<…>*&]*[^:\s]\s+)+[*&]*(?=[A-Za-z_]))");
    return stripArguments(name.remove(annotations))
        .remove(qualifiers)
        .replace(clone, "\\1")
        .trimmed()
        .remove(returnType);
}

/// Returns false for free-form region names such as "!$omp for @solver.c:12" or "<unknown procedure>".
bool isSignature(const QString& name)
{
    static const QRegularExpression signature(R"(^[A-Za-z_(].*(::|\w\(|>\())");
    return name.contains(signature);
}

} // namespace

QString formatFixed(double value, int decimals)
{
    if (std::isnan(value))
        return "–";
    return QString::number(roundsToZero(value, decimals) ? 0.0 : value, 'f', decimals);
}

QString formatSignedFixed(double value, int decimals)
{
    return (value > 0 && !roundsToZero(value, decimals) ? "+" : "") + formatFixed(value, decimals);
}

int selectDecimalCount(double magnitude)
{
    if (!std::isnormal(magnitude))
        return 2;
    return std::clamp(1 - static_cast<int>(std::floor(std::log10(std::abs(magnitude)))), 2, 9);
}

QString formatSeconds(double value)
{
    // 0.016 s must not be shown as 0.02 s, but an input's 0.02 s must not gain a digit.
    const bool hasTwoDecimals =
        std::abs(std::abs(value) - 0.01) < 5e-4 || std::abs(std::abs(value) - 0.02) < 5e-4;
    return formatFixed(value, hasTwoDecimals || std::abs(value) >= 0.025 ? 2 : selectDecimalCount(value)) +
           (std::isnan(value) ? "" : " s");
}

QString formatPercent(double ratio, int decimals)
{
    return formatFixed(100 * ratio, decimals) + (std::isnan(ratio) ? "" : "%");
}

QString formatLoadBalance(double balance)
{
    return balance >= 0.99 && balance < 1 ? formatPercent(std::min(balance, 0.999), 1)
                                          : formatPercent(balance);
}

QString formatSignedPercent(double ratio, int decimals)
{
    return formatSignedFixed(100 * ratio, decimals) + (std::isnan(ratio) ? "" : "%");
}

QString formatFactor(double value)
{
    return formatFixed(value) + (std::isnan(value) ? "" : "×");
}

QString formatInteger(qint64 number)
{
    return QLocale(QLocale::English).toString(number);
}

QString formatByteCount(qint64 bytes)
{
    static constexpr std::array units = {" bytes", " KiB", " MiB", " GiB"};
    std::size_t unitIndex = 0;
    for (; bytes != 0 && bytes % 1024 == 0 && unitIndex + 1 < units.size(); ++unitIndex)
        bytes /= 1024;
    return formatInteger(bytes) + units[unitIndex];
}

QString pluralize(const QString& noun)
{
    return noun + (noun.endsWith('s') ? "es" : "s");
}

QString formatCount(qint64 count, const QString& noun)
{
    return formatInteger(count) + ' ' + (count == 1 ? noun : pluralize(noun));
}

QString formatList(const QStringList& names, qint64 totalCount)
{
    QStringList parts = names;
    if (totalCount > names.size())
        parts << formatInteger(totalCount - names.size()) + " more";
    if (parts.size() < 2)
        return parts.value(0);
    const QString last = parts.takeLast();
    return parts.join(", ") + " and " + last;
}

QString capitalize(QString text)
{
    if (!text.isEmpty())
        text[0] = text[0].toUpper();
    return text;
}

QString insertNonBreakingSpaces(QString text)
{
    static const QRegularExpression beforeUnit(R"((?<=\d) (?=s\b))");
    return text.replace(beforeUnit, QChar(QChar::Nbsp));
}

QString escapeUnprintable(const QString& text)
{
    if (std::ranges::all_of(text, [](QChar character) { return character >= u' ' && character <= u'~'; }))
        return text;
    QString result;
    for (qsizetype i = 0; i < text.size();) {
        const bool isSurrogatePair =
            text[i].isHighSurrogate() && i + 1 < text.size() && text[i + 1].isLowSurrogate();
        const char32_t codePoint =
            isSurrogatePair ? QChar::surrogateToUcs4(text[i], text[i + 1]) : char32_t{text[i].unicode()};
        const bool isEscapedPathByte = codePoint >= 0xdc80 && codePoint <= 0xdcff;
        if (isInvisible(codePoint))
            result += QString::asprintf(
                "\\x%02x", static_cast<unsigned>(isEscapedPathByte ? codePoint & 0xff : codePoint));
        else
            result += QStringView(text).sliced(i, isSurrogatePair ? 2 : 1);
        i += isSurrogatePair ? 2 : 1;
    }
    return result;
}

QString decodeInputText(std::string_view utf8)
{
    return escapeUnprintable(
        QString::fromUtf8(utf8.data(), std::ssize(utf8)).normalized(QString::NormalizationForm_C));
}

bool isNaturallyLess(const QByteArray& left, const QByteArray& right)
{
    return strverscmp(left.constData(), right.constData()) < 0;
}

QStringList sortNaturally(const QStringList& paths)
{
    std::multimap<QByteArray, QString, decltype(&isNaturallyLess)> pathsByKey(isNaturallyLess);
    for (const QString& path : paths)
        pathsByKey.emplace(path.toUtf8().replace('/', '\1'), path);
    return pathsByKey | std::views::values | std::ranges::to<QStringList>();
}

QString stripDirectories(QString text)
{
    static const QRegularExpression windowsDirectories(R"(\b[A-Za-z]:\\(?:[^\\:"<>|]++\\)++)");
    if (text.contains('\\'))
        text.remove(windowsDirectories);
    if (!text.contains('/'))
        return text;
    static const QString word = R"([^\s/,;:"'()\[\]{}<>|]++)";
    // A directory name may contain spaces or punctuation: "/Users/Jane Doe/a.c", "/data/run(1)/a.c".
    static const QString directory =
        "(?:" + word + "(?:(?: (?![-~.])" + word + "){0,2}|(?:[,:]" + word + R"(|\(\w*+\))++)/++))";
    static const QString root =
        R"((?:(?<![\w.)\]}>/*+~-])(?:~[\w.-]*+|\.\.?|-[A-Z]|\$\{?\w++\}?|home|scratch)?|\b[a-z]++:(?=//)(?://[^\s/]*+)?)/++)";
    static const QRegularExpression homeDirectory(root + directory +
                                                  R"(*?(?:home\w*|u|[Uu]sers?|people|scratch\w*)/(?:\w/)?)" +
                                                  R"((?![\w-]+\.(?:[cfhF]\w{0,2}|py|rs|jl|so|out|exe)\b))" +
                                                  word + "/?+(?![^\\s,;:\"')\\]}>|])(?! " + word + "/)");
    static const QRegularExpression absoluteDirectories(root + directory + "*(?=" + word + ')');
    // A relative path differs from a nested region name only by the extension of a source file.
    static const QRegularExpression relativeDirectories(
        R"((?<![\w.+~/-])(?:[\w.+~-]++/++)++(?=[\w.+-]+\.(?:[ch](?:c|h|pp|xx|u)?|[fF](?:\d\d)?|py|rs|jl)\b))");
    return text.replace(homeDirectory, "~").remove(absoluteDirectories).remove(relativeDirectories);
}

QString shortenFunctionName(const QString& name)
{
    // Text beyond this length is arguments; truncating it bounds the cost of the regular expressions.
    constexpr qsizetype maxParsedLength = 8000;
    QString shortName =
        isSignature(name.left(maxParsedLength)) ? simplifyCppSignature(name.left(maxParsedLength)) : name;
    if (shortName.isEmpty())
        shortName = name;
    // Outer scopes are dropped first. The innermost class stays, because a method name alone is often "run".
    QStringList scopes = shortName.split("::");
    qsizetype length = shortName.size();
    while (length > preferredMaxLength && scopes.size() > 2)
        length -= scopes.takeFirst().size() + 2;
    if (length < shortName.size())
        shortName = "…::" + scopes.join("::");
    constexpr qsizetype elisionLength = 30;
    return shortName.size() > 2 * elisionLength + 1
               ? shortName.left(elisionLength) + "…" + shortName.right(elisionLength)
               : shortName;
}

} // namespace toposcope
