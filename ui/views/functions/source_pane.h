#pragma once

#include "core/model/flat_profile.h"
#include "ui/state/background_job.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace toposcope {

/// A read-only view of the source lines of a function or loop. It reads a file only while visible and passes
/// the contents to no other component.
class SourcePane : public QWidget {
    Q_OBJECT

public:
    SourcePane();

    void setSource(const SourceRange& source);
    bool isBusy() const { return m_job.isRunning(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct SearchResult {
        QStringList paths;
        QStringList lines; ///< contents of the first path
    };

    void loadSource();
    void showSearchResult(const SearchResult& searchResult);
    void showLines(const QStringList& lines);
    void showMessage(const QString& message);
    void promptForSourceRoot();

    SourceRange m_source;
    QLabel* m_message;
    QPlainTextEdit* m_text;
    QPushButton* m_browseButton;
    BackgroundJob<SearchResult> m_job;
};

} // namespace toposcope
