#pragma once

#include "ui/models/function_model.h"
#include "ui/state/view_state.h"

#include <QTreeView>

namespace toposcope {

/// The table of functions and loops. A click or Enter selects the frame of a row as the metric.
class FunctionTree : public QTreeView {
    Q_OBJECT

public:
    explicit FunctionTree(ViewState& state);

    const FunctionModel& getFunctionModel() const { return m_model; }
    void setSnapshot(const ViewSnapshot& snapshot);
    void setFilter(const QString& text);
    /// Returns `noIndex` if the current row is not a frame.
    Index getCurrentFrameId() const { return m_model.getFrameId(currentIndex()); }
    /// Expands the row of `frameId` and makes it current. Returns false if the filter excludes it.
    bool revealFrame(Index frameId);

signals:
    void currentFrameChanged();

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void activateRow(const QModelIndex& index);
    void copyName() const;
    void addWaitingAction(QMenu& menu, const Frame& function);
    void fitColumns();

    ViewState& m_state;
    FunctionModel m_model;
};

} // namespace toposcope
