#pragma once

#include "ui/models/topology_model.h"
#include "ui/state/view_state.h"

#include <QTreeView>

namespace toposcope {

/// The tree of nodes, processes and threads, synchronized with `ViewState`.
class TopologyView : public QTreeView {
    Q_OBJECT

public:
    explicit TopologyView(ViewState& state, QWidget* parent = nullptr);

    TopologyModel& getTopologyModel() { return m_model; }
    void setFlat(bool isFlat);
    void setShowsAllLevels(bool showsAllLevels);
    void restoreReportOrder();
    /// Expands the tree down to `level`.
    void expandToLevel(Level level);
    void populateColumnMenu(QMenu& menu);
    /// Adds one sort action per visible column to `menu`, as the keyboard equivalent of a header click.
    void populateSortMenu(QMenu& menu);

    /// Returns the threads of the selected rows, or of all rows, in display order.
    std::vector<Index> getSelectedThreads() const;
    std::vector<Index> getListedThreads() const;

signals:
    /// Emitted with the reason why a request was only partly fulfilled.
    void statusMessagePosted(const QString& text);
    void explanationRequested();

protected:
    void drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const override;
    void resizeEvent(QResizeEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    void onStateChanged(ViewState::Changes changes);
    void onModelReset();
    void updateColumns();
    void fitDeviationColumn();
    int computeDefaultWidth(int column) const;
    void revealElement(TopologyElement element);

    ViewState& m_state;
    TopologyModel m_model;
    bool m_isSyncingWithState = false;
};

} // namespace toposcope
