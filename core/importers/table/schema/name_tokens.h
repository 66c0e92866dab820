#pragma once

#include <QString>

#include <bitset>
#include <initializer_list>

namespace toposcope {

/// The meaning of one word in a column or region name.
enum class TokenCategory {
    Unknown,
    StopWord,
    Id,     ///< "id", "name": does not specify what is identified
    Number, ///< "num", "n": an ID after its noun, and a count before it

    Node,
    Rank,
    Process,
    Thread,
    Worker,      ///< a process or a thread
    Cpu,         ///< a location, a worker or a clock type
    Task,        ///< a rank or a work item
    WorkerCount, ///< the number of workers

    Run,
    Setting,
    Step,
    WorkItem,
    Region,
    Label, ///< a region or a setting

    Time,
    Total,
    Wall,
    Useful,
    Waiting,
    Phase, ///< a program phase that is neither computation nor waiting
    Cumulative,
    Statistic,
    Start,
    End,
    Timestamp, ///< a point in time, real or simulated
    Value,
    Unit,
    Quantity, ///< any measured quantity other than time
};

using TokenCategories = std::initializer_list<TokenCategory>;

/// The categorized words of a name such as "t_comm", "computeTime (ms)" or "nthreads".
class NameTokens {
public:
    NameTokens() = default;
    explicit NameTokens(const QString& name);

    bool hasCategory(TokenCategory category) const
    {
        return m_categories[static_cast<std::size_t>(category)];
    }
    bool hasAnyCategory(TokenCategories categories) const;
    /// Returns true if all words are in `categories`, ignoring stop words and units.
    bool hasOnlyCategories(TokenCategories categories) const;
    /// Returns the category of the head noun: "time step" is a step, and "step time" is a time.
    TokenCategory getHeadCategory() const { return m_headCategory; }
    bool hasHeadCategory(TokenCategories categories) const;
    /// Returns the time unit in the name, or an empty string.
    const QString& getUnit() const { return m_unit; }

    bool isWorkerName() const;
    bool isWaitingName() const
    {
        return hasCategory(TokenCategory::Waiting) && !hasCategory(TokenCategory::Useful);
    }
    /// Returns true if a word or a unit identifies the name as a duration.
    bool isExplicitTime() const;
    /// Returns true if the name is an explicit time or a program activity.
    bool mayBeTime() const;
    /// Returns true for a duration that is not restricted to one program phase.
    bool isTotalTimeName() const;

private:
    void addCategory(TokenCategory category);

    std::bitset<static_cast<std::size_t>(TokenCategory::Quantity) + 1> m_categories;
    TokenCategory m_headCategory = TokenCategory::StopWord;
    QString m_unit;
};

} // namespace toposcope
