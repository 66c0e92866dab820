#pragma once

#include "ui/models/topology_model.h"

#include <QStyledItemDelegate>

namespace toposcope {

/// Draws a bar and an outlier marker in the deviation column, and the secondary ID beside the name.
class TopologyDelegate final : public QStyledItemDelegate {
public:
    TopologyDelegate(const TopologyModel& model, QObject* parent)
        : QStyledItemDelegate(parent), m_model(model)
    {
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    void drawName(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const;
    void drawDeviation(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const;

    const TopologyModel& m_model;
};

} // namespace toposcope
