#include "core/importers/table/schema/name_tokens.h"

#include "core/importers/common/table_header.h"

#include <QHash>
#include <QRegularExpression>

#include <algorithm>

namespace toposcope {
namespace {

/// All that the reader knows of names. A word is in lower case, and has one sense.
// clang-format off
constexpr std::pair<TokenCategory, const char*> vocabulary[] = {
    {TokenCategory::StopWord,    "of in on at the for is was has my me this spent taken used measured global world local own x"},
    {TokenCategory::Id,        "id idx index name"},
    {TokenCategory::Number,    "n nb nr no num number"},
    {TokenCategory::Node,      "node host hostname machine server nid nodelist knoten noeud nœud"},
    {TokenCategory::Rank,      "rank myrank myid pe mype image rang taskid procid"},
    {TokenCategory::Process,   "process proc pid processor processus prozess"},
    {TokenCategory::Thread,    "thread tid thr thd lwp"},
    {TokenCategory::Worker,    "worker gpu device slave executor"},
    {TokenCategory::Cpu,       "cpu core hwthread user usr sys system utime stime"},
    {TokenCategory::Task,      "task"},
    {TokenCategory::WorkerCount,   "nodes ranks processes procs processors threads workers cpus cores tasks gpus pes np nt ppn"},
    {TokenCategory::Run,       "run rep repeat repetition replicate trial experiment exp attempt"},
    {TokenCategory::Setting,   "config configuration cfg case scenario variant version schedule sched scheduling policy strategy mode "
                "method algorithm algo alg impl implementation compiler flags build binding affinity size mesh grid input "
                "dataset problem benchmark bench test program precision backend seed job jobid chunksize resolution "
                "decomposition partitioner scheme model setup"},
    {TokenCategory::Step,      "step timestep iteration iter it itr cycle epoch frame round generation sweep batch pass ts istep"},
    {TokenCategory::WorkItem,      "item chunk tile block patch file call sample"},
    {TokenCategory::Region,    "region phase section function func routine subroutine kernel timer stage event op operation component "
                "activity scope part module state"},
    {TokenCategory::Label,     "label kind type category metric tag key variable what measure"},
    {TokenCategory::Time,      "time times t timing duration dur runtime took active exec execution wtime exclusive excl self temps "
                "duree durée zeit dauer laufzeit tiempo tempo"},
    {TokenCategory::Total,     "total tot overall app application all whole sum gesamt makespan"},
    {TokenCategory::Wall,      "wall elapsed real wallclock walltime"},
    {TokenCategory::Useful,    "compute computation computing computed comp cmp calc calcul calculation calculate work working busy "
                "useful processing correlation xc fock"},
    {TokenCategory::Waiting,   "comm comms commun communication communicate communicating wait waits waiting waited waitall idle idling "
                "sync synch synchronization synchronisation barrier mpi halo ghost exchange allreduce allgather "
                "alltoall bcast broadcast send recv receive sendrecv collective blocked stall stalled spin lock sleep"},
    {TokenCategory::Phase,      "io read write reading writing output checkpoint init initialization initialisation finalize solve solver "
                "assemble assembly update fft force forces advect advection stencil pack unpack copy transfer sort reduce "
                "gather scatter transpose refine physics dynamics forward backward other misc overhead omp openmp loop "
                "memcpy latency post postprocess preprocess"},
    {TokenCategory::Cumulative,   "cumulative cumul cum accumulated accum"},
    {TokenCategory::Statistic, "min max minimum maximum avg average mean median std stdev stddev sd var variance per inclusive incl "
                "imbalance deviation"},
    {TokenCategory::Start,     "start started begin"},
    {TokenCategory::End,       "end ended stop finish"},
    {TokenCategory::Timestamp,     "timestamp stamp date datetime sim simulation simulated physical limit"},
    {TokenCategory::Value,     "value val cost dt delta"},
    {TokenCategory::Unit,      "unit units"},
    {TokenCategory::Quantity,    "count counts cnt calls iterations iters steps items chunks rows cells elements particles atoms points "
                "blocks messages msgs bytes byte kb mb gb kib mib gib memory mem rss flops flop gflops mflops ops cycles "
                "ticks instructions misses pct percent percentage perc ratio frac fraction share rate speed speedup "
                "bandwidth throughput efficiency utilization utilisation usage energy power residual error loss volume "
                "measurements hz mhz ghz"},
};
// clang-format on

TokenCategory lookUpCategory(const QString& word)
{
    static const QHash<QString, TokenCategory> categories = [] {
        QHash<QString, TokenCategory> categoryByWord;
        for (const auto& [category, tokens] : vocabulary) {
            for (const QString& entry : QString(tokens).split(' '))
                categoryByWord.insert(entry, category);
        }
        return categoryByWord;
    }();
    return categories.value(word, TokenCategory::Unknown);
}

/// Splits a compound such as "nthreads" or "walltime" into known words. Returns only `word` if that fails.
QStringList splitCompoundWord(const QString& word, int maxPartCount = 3)
{
    constexpr qsizetype maxWordLength = 32;
    if (lookUpCategory(word) != TokenCategory::Unknown || getUnitSeconds(word) || maxPartCount == 1 ||
        word.size() > maxWordLength)
        return {word};
    for (qsizetype splitOffset = word.size() - 2; splitOffset >= 1; --splitOffset) {
        const TokenCategory firstCategory = lookUpCategory(word.left(splitOffset));
        if (firstCategory == TokenCategory::Unknown ||
            (firstCategory == TokenCategory::StopWord && word.left(splitOffset) != u"my") ||
            (splitOffset == 2 && firstCategory == TokenCategory::Step))
            continue;
        const QStringList remainingWords = splitCompoundWord(word.mid(splitOffset), maxPartCount - 1);
        const TokenCategory lastCategory = lookUpCategory(remainingWords.last());
        if (lastCategory == TokenCategory::Unknown
                ? getUnitSeconds(remainingWords.last()).has_value()
                : remainingWords.last().size() > 2 || lastCategory == TokenCategory::Id)
            return QStringList(word.left(splitOffset)) + remainingWords;
    }
    return word.endsWith("time") ? QStringList{word.chopped(4), "time"} : QStringList(word);
}

QStringList tokenizeName(const QString& name)
{
    static const QRegularExpression wordPattern(
        R"([iI]/[oO]\b|[%#/]|\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{L}+)");
    static const QHash<QString, QString> symbolReplacements = {{"i/o", "io"}, {"%", "percent"}, {"#", "num"}};
    QStringList tokens;
    for (const QRegularExpressionMatch& match :
         wordPattern.globalMatch(name.normalized(QString::NormalizationForm_KC))) {
        const QString text = match.captured().toLower();
        tokens += splitCompoundWord(symbolReplacements.value(text, text));
    }
    return tokens;
}

} // namespace

NameTokens::NameTokens(const QString& name)
{
    const QStringList tokens = tokenizeName(name);
    for (qsizetype i = 0; i < tokens.size(); ++i) {
        const QString& word = tokens[i];
        const bool isSingleLetter = word.size() == 1;
        const bool isUnit =
            word == u"min" ? name.contains("(min)") || name.contains("[min]")
                           : getUnitSeconds(word) && (!isSingleLetter || (i > 0 && i + 1 == tokens.size()));
        const bool isRate = i > 0 && (tokens[i - 1] == u"per" || (tokens[i - 1] == u"/" && !mayBeTime()));
        if (isUnit && isRate)
            addCategory(TokenCategory::Quantity);
        else if (isUnit)
            m_unit = getUnitSeconds(word) == 1.0 ? "s" : word;
        else if (word != u"/")
            addCategory(lookUpCategory(word));
    }
}

void NameTokens::addCategory(TokenCategory category)
{
    const bool countsWorkers =
        category == TokenCategory::Quantity && isWorkerName() && !hasCategory(TokenCategory::Time);
    const bool isCounted = m_headCategory == TokenCategory::Number && category != TokenCategory::StopWord &&
                           category != TokenCategory::Id;
    if (isCounted)
        m_categories.set(static_cast<std::size_t>(TokenCategory::Quantity));
    m_categories.set(static_cast<std::size_t>(category));
    const bool isModifier = category == TokenCategory::StopWord ||
                            ((category == TokenCategory::Id || category == TokenCategory::Number) &&
                             m_headCategory != TokenCategory::StopWord);
    if (!isModifier)
        m_headCategory = category;
    if (countsWorkers || (isCounted && isWorkerName()))
        m_headCategory = TokenCategory::WorkerCount;
    else if (isCounted && !hasHeadCategory({TokenCategory::WorkerCount, TokenCategory::Setting}))
        m_headCategory = TokenCategory::Quantity;
}

bool NameTokens::hasAnyCategory(TokenCategories categories) const
{
    return std::ranges::any_of(categories, [&](TokenCategory category) { return hasCategory(category); });
}

bool NameTokens::hasOnlyCategories(TokenCategories categories) const
{
    auto otherCategories = m_categories;
    for (const TokenCategory category : categories)
        otherCategories.reset(static_cast<std::size_t>(category));
    return otherCategories.reset(static_cast<std::size_t>(TokenCategory::StopWord)).none();
}

bool NameTokens::hasHeadCategory(TokenCategories categories) const
{
    return std::ranges::find(categories, m_headCategory) != categories.end();
}

bool NameTokens::isWorkerName() const
{
    return hasHeadCategory({TokenCategory::Rank, TokenCategory::Process, TokenCategory::Thread,
                            TokenCategory::Worker, TokenCategory::Cpu, TokenCategory::Task});
}

bool NameTokens::isExplicitTime() const
{
    if (hasAnyCategory({TokenCategory::Timestamp, TokenCategory::Start, TokenCategory::End}) ||
        (hasCategory(TokenCategory::Quantity) && m_unit.isEmpty() && m_headCategory != TokenCategory::Time))
        return false;
    return hasAnyCategory({TokenCategory::Time, TokenCategory::Wall}) || !m_unit.isEmpty();
}

bool NameTokens::mayBeTime() const
{
    const bool isPhaseName = hasAnyCategory({TokenCategory::Total, TokenCategory::Useful,
                                             TokenCategory::Waiting, TokenCategory::Phase}) &&
                             !hasAnyCategory({TokenCategory::Quantity, TokenCategory::Timestamp,
                                              TokenCategory::Start, TokenCategory::End, TokenCategory::Id});
    return isExplicitTime() ||
           (isPhaseName &&
            hasHeadCategory({TokenCategory::Total, TokenCategory::Useful, TokenCategory::Waiting,
                             TokenCategory::Phase, TokenCategory::Statistic, TokenCategory::Unknown}));
}

bool NameTokens::isTotalTimeName() const
{
    return mayBeTime() &&
           hasOnlyCategories({TokenCategory::Time, TokenCategory::Total, TokenCategory::Wall,
                              TokenCategory::Cpu, TokenCategory::Cumulative, TokenCategory::Run,
                              TokenCategory::Step, TokenCategory::WorkItem, TokenCategory::Task,
                              TokenCategory::Rank, TokenCategory::Process, TokenCategory::Thread,
                              TokenCategory::Worker, TokenCategory::Value});
}

} // namespace toposcope
