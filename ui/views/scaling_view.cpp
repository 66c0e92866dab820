#include "ui/views/scaling_view.h"

#include "core/report/messages/comparison_text.h"
#include "core/report/messages/study_text.h"
#include "core/report/tables/study_tables.h"
#include "core/util/format.h"
#include "ui/charts/chart_view.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QStackedWidget>
#include <QTreeView>

#include <algorithm>

namespace toposcope {
namespace {

constexpr QStringView tableKey = u"table";
constexpr QStringView efficiencyKey = u"splits-efficiency";

/// Returns the names and keys of the pages that `snapshot` has data for, most relevant first.
QList<std::pair<QString, QString>> getAvailablePages(const ViewSnapshot& snapshot)
{
    QList<std::pair<QString, QString>> pages = {{"Budget", "budget"}};
    if (snapshot.comparison)
        pages.prepend({"Before and after", "change"});
    if (!snapshot.study)
        return pages;
    if (snapshot.study->isHybrid)
        pages.emplaceBack("Splits by time", "splits");
    if (snapshot.study->isHybrid && snapshot.study->isScaling())
        pages.emplaceBack("Splits by efficiency", efficiencyKey.toString());
    pages.emplaceBack(snapshot.study->isScaling() ? "Scaling" : "Lengths", "runs");
    pages.emplaceBack("Table", tableKey.toString());
    if (!findChartKind("budget")->createChart(snapshot)->getMissingDataMessage().isEmpty())
        pages.removeIf([](const auto& page) { return page.second == u"budget"; });
    return pages;
}

void fitColumns(QTreeView& table)
{
    const QAbstractItemView& itemView = table;
    for (int column = 0; column < table.header()->count(); ++column)
        table.setColumnWidth(column, std::max(measureHeaderWidth(*table.header(), column),
                                              itemView.sizeHintForColumn(column) + space::tight));
}

} // namespace

ScalingView::ScalingView(ViewState& state)
    : View(state), m_detailsLabel(createPlainLabel("differences")), m_chartSelector(new QComboBox),
      m_scalingSelector(new QComboBox), m_stack(new QStackedWidget)
{
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    m_detailsLabel->setContentsMargins(10, space::small, 10, 0);
    auto* layout = createMarginlessLayout<QVBoxLayout>(this);
    layout->addWidget(m_detailsLabel);
    layout->addWidget(m_stack, 1);

    m_chartSelector->setObjectName("picture");
    m_chartSelector->setAccessibleName("Picture of the runs");
    m_chartSelector->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(m_chartSelector, &QComboBox::activated, this,
            [this] { showPage(m_chartSelector->currentData().toString()); });
    addControl(m_chartSelector);
    m_scalingSelector->addItems({"Strong", "Weak"});
    m_scalingSelector->setObjectName("scaling");
    m_scalingSelector->setAccessibleName("Kind of scaling");
    m_scalingSelector->setToolTip(
        "Strong scaling: the problem stays the same. Weak scaling: it grows with the size.");
    connect(m_scalingSelector, &QComboBox::activated, this,
            [this](int index) { getState().setScaling(static_cast<ScalingKind>(index)); });
    connect(&state, &ViewState::requestChanged, this, &ScalingView::showScalingKind);
    addControl(m_scalingSelector);

    m_sortProxy.setSourceModel(&m_model);
    m_sortProxy.setSortRole(TableModel::sortRole);
}

QString ScalingView::getMissingDataMessage(const ViewSnapshot& snapshot)
{
    return snapshot.study || snapshot.comparison
               ? QString()
               : "This view sets runs side by side. Open a scaling study or a folder of reports, or compare "
                 "this report with another.";
}

void ScalingView::refresh(ViewState::Changes changes)
{
    if (!changes.testAnyFlags(ViewState::RunChanged | ViewState::OutliersChanged | ViewState::ScalingChanged))
        return;
    const ViewSnapshot& snapshot = getState().getSnapshot();
    if (std::exchange(m_study, snapshot.study) != snapshot.study)
        m_model.setTable(m_study ? createScalingTable(*m_study) : Table());
    const bool isComparing = snapshot.comparison != nullptr;
    const bool keepsPage = std::exchange(m_isComparing, isComparing) == isComparing &&
                           !changes.testFlag(ViewState::ReportChanged);
    populateChartSelector(keepsPage ? m_chartSelector->currentData().toString() : QString());
    showScalingKind();
    showDetails();
    if (m_table)
        m_table->setCurrentIndex(
            m_sortProxy.mapFromSource(m_model.index(static_cast<int>(snapshot.source.index), 0)));
}

void ScalingView::showScalingKind()
{
    m_scalingSelector->setVisible(m_study && m_study->isScaling());
    const ScalingKind shownKind =
        m_study && m_study->kind == StudyKind::Weak ? ScalingKind::Weak : ScalingKind::Strong;
    m_scalingSelector->setCurrentIndex(
        static_cast<int>(getState().getLatestRequest().options.scaling.value_or(shownKind)));
}

void ScalingView::populateChartSelector(const QString& preferredKey)
{
    m_chartSelector->clear();
    for (const auto& [name, key] : getAvailablePages(getState().getSnapshot()))
        m_chartSelector->addItem(name, key);
    m_chartSelector->setCurrentIndex(std::max(0, m_chartSelector->findData(preferredKey)));
    showPage(m_chartSelector->currentData().toString());
}

void ScalingView::showPage(const QString& key)
{
    QWidget*& page = m_pages[key];
    if (!page && key == tableKey) {
        page = createTable();
    } else if (!page) {
        auto* chart = new ChartView(getState(), *findChartKind(key == efficiencyKey ? "splits" : key));
        chart->setOptions({.colorByEfficiency = key == efficiencyKey});
        chart->setMinimumHeight(150); // the text above may span several lines
        page = chart;
    }
    if (m_stack->indexOf(page) < 0)
        m_stack->addWidget(page);
    m_stack->setCurrentWidget(page);
    setFocusProxy(page);
}

/// The headline and the notes are shown by `SummaryPanel`.
void ScalingView::showDetails()
{
    const ViewSnapshot& snapshot = getState().getSnapshot();
    const QStringList details = snapshot.comparison ? formatComparison(*snapshot.comparison).details
                                                    : formatStudy(*snapshot.study).details;
    m_detailsLabel->setText(insertNonBreakingSpaces(details.join(' ')));
    m_detailsLabel->setVisible(!details.isEmpty());
}

QWidget* ScalingView::createTable()
{
    m_table = new QTreeView;
    m_table->setObjectName("runs");
    m_table->setAccessibleName("Runs");
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->setRootIsDecorated(false);
    m_table->setUniformRowHeights(true);
    m_table->setModel(&m_sortProxy);
    m_table->header()->setStretchLastSection(false);
    m_table->header()->setResizeContentsPrecision(30);
    m_table->header()->setSortIndicator(0, Qt::AscendingOrder);
    m_table->setSortingEnabled(true);
    const auto fitTableColumns = [this] { fitColumns(*m_table); };
    connect(&m_sortProxy, &QAbstractItemModel::modelReset, m_table, fitTableColumns);
    connect(m_table->header(), &QHeaderView::sortIndicatorChanged, m_table, fitTableColumns);
    fitTableColumns();
    m_table->setCurrentIndex(
        m_sortProxy.mapFromSource(m_model.index(static_cast<int>(getState().getSnapshot().source.index), 0)));
    const auto openRun = [this](const QModelIndex& index) {
        getState().setRun(static_cast<std::size_t>(m_sortProxy.mapToSource(index).row()));
    };
    connect(m_table, &QTreeView::clicked, this, openRun);
    connect(m_table, &QTreeView::activated, this, openRun);
    return m_table;
}

} // namespace toposcope
