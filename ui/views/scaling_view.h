#pragma once

#include "ui/models/table_model.h"
#include "ui/views/view.h"

#include <QSortFilterProxyModel>

#include <map>

class QComboBox;
class QLabel;
class QStackedWidget;
class QTreeView;

namespace toposcope {

/// Explains the result of a study or comparison in text and in a selectable chart or table. A click on a run
/// opens it.
class ScalingView final : public View {
    Q_OBJECT

public:
    explicit ScalingView(ViewState& state);

    static QString getMissingDataMessage(const ViewSnapshot& snapshot);

private:
    void refresh(ViewState::Changes changes) override;
    void showScalingKind();
    /// Shows the page `preferredKey` if it is available, or else the first.
    void populateChartSelector(const QString& preferredKey);
    void showPage(const QString& key);
    void showDetails();
    QWidget* createTable();

    QLabel* m_detailsLabel;
    QComboBox* m_chartSelector;
    QComboBox* m_scalingSelector;
    QStackedWidget* m_stack;
    std::map<QString, QWidget*> m_pages; ///< created when first shown
    TableModel m_model;
    QSortFilterProxyModel m_sortProxy;
    QTreeView* m_table = nullptr;
    std::shared_ptr<const ScalingStudy> m_study;
    bool m_isComparing = false;
};

} // namespace toposcope
