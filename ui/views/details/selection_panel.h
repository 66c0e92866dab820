#pragma once

#include "core/analysis/functions/explanation.h"
#include "ui/models/table_model.h"
#include "ui/state/background_job.h"
#include "ui/state/view_state.h"

#include <QSortFilterProxyModel>
#include <QSplitter>

class QTreeView;

namespace toposcope {

class TextPanel;

/// Compares the selected thread, process or node with its peers: a text summary beside a table of its
/// functions.
class SelectionPanel final : public QSplitter {
    Q_OBJECT

public:
    explicit SelectionPanel(ViewState& state);

private:
    struct Result {
        Explanation explanation;
        Table functions;
    };

    void setUpTable();
    void refresh();
    void showResult(const Analysis& analysis, Result result);

    ViewState& m_state;
    TextPanel* m_text;
    QTreeView* m_table;
    TableModel m_functions;
    QSortFilterProxyModel m_sortProxy;
    std::vector<Index> m_frameIds; ///< one per row of `m_functions`
    BackgroundJob<Result> m_job;
};

} // namespace toposcope
