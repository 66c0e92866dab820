#pragma once

#include "core/report/messages/finding_text.h"
#include "ui/state/view_state.h"

#include <QAbstractButton>
#include <QScrollArea>

class QBoxLayout;
class QLabel;
class QToolButton;

namespace toposcope {

/// Shows the title, cost, code location and one line of evidence of a finding. The details can be expanded.
class FindingCard : public QAbstractButton {
    Q_OBJECT

public:
    /// `outlierClass` is the class of the finding's threads in the tree and the charts.
    FindingCard(const Finding& finding, const FindingText& message, OutlierClass outlierClass);

    bool isExpanded() const;
    void setExpanded(bool expanded);

signals:
    void locationClicked();
    void expansionChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QLayout* createTitleRow(const FindingText& message);
    void drawSymbol(QPainter& painter, QPointF center) const;

    OutlierClass m_outlierClass;
    std::optional<TimeComponent> m_part; ///< unset if the finding has no cost
    QLabel* m_title;
    QLabel* m_evidenceLabel;
    QWidget* m_detailsWidget;
    QToolButton* m_expandButton;
};

/// Lists the findings as cards by descending cost. A click or Enter opens the view with the evidence.
class FindingsPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit FindingsPanel(ViewState& state, QWidget* parent = nullptr);

    const QList<FindingCard*>& getCards() const { return m_cards; }
    /// Returns the height of as many complete cards as fit in `maxHeight`, and at least one.
    int computePreferredHeight(int maxHeight) const;
    /// Expands the most expensive finding that explains `part`, if any.
    void expandFinding(TimeComponent part);

signals:
    void heightChanged();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void refresh();
    void addCard(const Finding& finding);
    void expandOnlyCard(FindingCard& card);

    ViewState& m_state;
    std::shared_ptr<const Analysis> m_analysis;
    QBoxLayout* m_list;
    QList<FindingCard*> m_cards;
};

} // namespace toposcope
