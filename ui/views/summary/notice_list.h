#pragma once

#include "core/model/diagnostics.h"

#include <QWidget>

namespace toposcope {

/// Shows the first few diagnostics of a list, one per line, with a link to the others.
class NoticeList : public QWidget {
    Q_OBJECT

public:
    NoticeList();

    void setNotices(const Diagnostics& notices);

signals:
    void moreClicked();
};

} // namespace toposcope
