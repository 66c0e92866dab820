#pragma once

#include "ui/state/report_loader.h"

#include <QScrollArea>

namespace toposcope {

/// The start page: supported formats, recent reports and examples.
class WelcomePanel : public QScrollArea {
    Q_OBJECT

public:
    /// Creates one button per element of `actions`.
    WelcomePanel(ReportLoader& loader, const QList<QAction*>& actions);
};

} // namespace toposcope
