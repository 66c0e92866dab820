#pragma once

#include "core/analysis/comparison/function_changes.h"
#include "ui/state/background_job.h"
#include "ui/state/view_state.h"
#include "ui/theme/colors.h"

#include <QTextBrowser>

namespace toposcope {

/// A panel of selectable text and tables that is refreshed only while visible.
class TextPanel : public QTextBrowser {
    Q_OBJECT

public:
    TextPanel(ViewState& state, ViewState::Changes relevantChanges, const QString& name,
              QWidget* parent = nullptr);

    /// Never loads external resources.
    QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return {}; }

protected:
    virtual void refresh() = 0;
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

    ViewState& getState() const { return m_state; }
    const Colors& getColors() const { return Colors::fromPalette(palette()); }

private:
    void invalidate();

    ViewState& m_state;
    bool m_isStale = true;
};

/// Shows the differences between two runs. Function changes appear later, because they are computed in the
/// background.
class ChangesPanel final : public TextPanel {
public:
    explicit ChangesPanel(ViewState& state);

private:
    void refresh() override;
    void computeFunctionChanges(const ViewSnapshot& snapshot);
    void showChanges();

    std::shared_ptr<const Comparison>
        m_comparison; ///< the comparison that `m_functions` and `m_job` refer to
    std::vector<FunctionChange> m_functions;
    BackgroundJob<std::vector<FunctionChange>> m_job;
};

// Panels that only display tables from the core library.

class StatisticsPanel final : public TextPanel {
public:
    explicit StatisticsPanel(ViewState& state);

private:
    void refresh() override;
};

class SettingsPanel final : public TextPanel {
public:
    explicit SettingsPanel(ViewState& state);

private:
    void refresh() override;
};

} // namespace toposcope
