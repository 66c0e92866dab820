#include "ui/dialogs/column_mapping_dialog.h"

#include "core/importers/common/table_header.h"
#include "core/util/format.h"
#include "ui/state/preferences.h"
#include "ui/state/report_loader.h"
#include "ui/theme/style_primitives.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

namespace toposcope {
namespace {

struct RoleText {
    ColumnRole role;
    const char* name;
    const char* help;
};

constexpr std::array<RoleText, 10> roleTexts = {{
    {ColumnRole::Time, "Time", "A worker's whole time. Several such columns add up."},
    {ColumnRole::Useful, "Useful time", "The part of the time spent computing."},
    {ColumnRole::Waiting, "Waiting time",
     "The part of the time spent in communication, at barriers or idle."},
    {ColumnRole::Start, "Start time", "Taken off the time, where that is a clock's reading at the end."},
    {ColumnRole::Process, "Process or rank", "Tells the processes apart."},
    {ColumnRole::Thread, "Thread", "Tells the threads of a process apart."},
    {ColumnRole::Node, "Node", "The host that a worker ran on."},
    {ColumnRole::Step, "Step", "An iteration. A worker's steps add up, and fill the timeline."},
    {ColumnRole::Region, "Region",
     "A part of the program. A worker's regions add up, and fill the Code view."},
    {ColumnRole::Run, "Run", "A repeat or a configuration. Each value is a run of its own."},
}};

QLabel* createTextLabel(const QString& text, const char* name)
{
    auto* label = new QLabel(text);
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    return label;
}

} // namespace

ColumnMappingDialog::ColumnMappingDialog(TablePreview preview, const QString& ambiguity, QWidget* parent)
    : QDialog(parent), m_preview(std::move(preview))
{
    setWindowTitle("Columns");
    QLabel* title = createTextLabel("What does each column hold?", "title");
    title->setFont(getStyleFont(TextStyle::Title));
    // The text is not capitalized, because it may start with a case-sensitive column name.
    QLabel* reason =
        createTextLabel(ambiguity.isEmpty() ? "This is how the table is read now."
                                            : "This table is in doubt: " + escapeUnprintable(ambiguity) + '.',
                        "doubt");
    m_statusLabel = createTextLabel({}, "outcome");
    m_statusLabel->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_statusLabel->setForegroundRole(QPalette::PlaceholderText);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_openButton = buttons->addButton("&Open", QDialogButtonBox::AcceptRole);
    m_openButton->setObjectName("open");

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* footer = new QHBoxLayout;
    footer->addWidget(m_statusLabel, 1);
    footer->addWidget(buttons);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(space::large, space::large, space::large, space::large);
    layout->setSpacing(space::small);
    layout->addWidget(title);
    layout->addWidget(reason);
    layout->addWidget(createTable(), 1);
    layout->addLayout(createOptionsRow());
    layout->addLayout(footer);
    m_openButton->setDefault(true);
    showInferredMapping();
    resize(std::clamp(m_table->horizontalHeader()->length() + 3 * space::large, 680, 1100), 540);
}

void ColumnMappingDialog::promptForMapping(const ColumnMappingError& mappingError, ReportLoader& loader,
                                           QWidget* parent)
{
    auto* dialog = new ColumnMappingDialog(mappingError.getPreview(), mappingError.getAmbiguity(), parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, &loader, [dialog, &loader] {
        if (const QString& key = dialog->m_preview.key; !key.isEmpty())
            Preferences().saveColumnMapping(key, dialog->shouldSaveMapping() ? dialog->getMapping()
                                                                             : ColumnMapping());
        loader.retryWithMapping(dialog->getMapping());
    });
    dialog->open();
}

QTableWidget* ColumnMappingDialog::createTable()
{
    const auto columnCount = static_cast<int>(m_preview.names.size());
    m_table = new QTableWidget(static_cast<int>(m_preview.rows.size()) + 1, columnCount);
    m_table->setAccessibleName("The first rows of the table");
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_table->setSelectionMode(QAbstractItemView::NoSelection);
    m_table->setFocusPolicy(Qt::NoFocus);
    m_table->setTabKeyNavigation(false);
    m_table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_table->setShowGrid(false);
    m_table->setWordWrap(false);
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + space::small);
    m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    m_table->horizontalHeader()->setSectionsClickable(false);
    for (int column = 0; column < columnCount; ++column) {
        const QString& name = m_preview.names[column];
        m_table->setHorizontalHeaderItem(
            column, new QTableWidgetItem(name.isEmpty() ? QString("Column %1").arg(column + 1) : name));
        QWidget* cell = createRoleCell(column);
        m_table->setCellWidget(0, column, cell);
        m_table->setRowHeight(0, cell->sizeHint().height());
        m_table->setColumnWidth(column, std::clamp(m_table->horizontalHeader()->sectionSizeHint(column),
                                                   cell->sizeHint().width(), 2 * cell->sizeHint().width()));
        for (int row = 0; row < m_preview.rows.size(); ++row)
            m_table->setItem(row + 1, column, new QTableWidgetItem(m_preview.rows[row].value(column)));
    }
    return m_table;
}

QWidget* ColumnMappingDialog::createRoleCell(int column)
{
    auto* role = new QComboBox;
    role->setObjectName(QString("role%1").arg(column));
    role->setAccessibleName("Role of " + m_table->horizontalHeaderItem(column)->text());
    role->setMaxVisibleItems(roleTexts.size() + 1);
    role->addItem("No role");
    role->setItemData(0, "If it holds numbers, it can still be shown as a metric.", Qt::ToolTipRole);
    for (const RoleText& text : roleTexts) {
        role->addItem(text.name, static_cast<int>(text.role));
        role->setItemData(role->count() - 1, text.help, Qt::ToolTipRole);
    }
    auto* unit = new QComboBox;
    unit->setObjectName(QString("unit%1").arg(column));
    unit->setAccessibleName("Unit of " + m_table->horizontalHeaderItem(column)->text());
    for (const auto& [name, symbol] : {std::pair("in hours", "h"),
                                       {"in minutes", "min"},
                                       {"in seconds", "s"},
                                       {"in ms", "ms"},
                                       {"in µs", "us"},
                                       {"in ns", "ns"}})
        unit->addItem(name, symbol);
    QSizePolicy policy = unit->sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    unit->setSizePolicy(policy);
    m_roleComboBoxes << role;
    m_unitComboBoxes << unit;

    auto* cell = new QWidget;
    auto* layout = new QVBoxLayout(cell);
    layout->setContentsMargins(space::tight, space::tight, space::tight, space::tight);
    layout->setSpacing(space::tight);
    layout->addWidget(role);
    layout->addWidget(unit);
    return cell;
}

QLayout* ColumnMappingDialog::createOptionsRow()
{
    m_duplicateRoleComboBox = new QComboBox;
    m_duplicateRoleComboBox->setObjectName("repeats");
    m_duplicateRoleComboBox->addItem("a mistake");
    m_duplicateRoleComboBox->addItem("its next step", static_cast<int>(ColumnRole::Step));
    m_duplicateRoleComboBox->addItem("in another run", static_cast<int>(ColumnRole::Run));
    auto* label = new QLabel("A worker that is listed &again is");
    label->setBuddy(m_duplicateRoleComboBox);
    m_saveCheckBox = new QCheckBox("&Remember for tables with this header");
    m_saveCheckBox->setObjectName("remember");
    m_saveCheckBox->setEnabled(!m_preview.key.isEmpty());
    m_saveCheckBox->setChecked(m_saveCheckBox->isEnabled());

    auto* layout = new QHBoxLayout;
    layout->addWidget(label);
    layout->addWidget(m_duplicateRoleComboBox);
    layout->addStretch();
    layout->addWidget(m_saveCheckBox);
    return layout;
}

void ColumnMappingDialog::showInferredMapping()
{
    const auto showUnit = [&](qsizetype column, const QString& unit) {
        QComboBox& comboBox = *m_unitComboBoxes[column];
        for (int i = 0; i < comboBox.count(); ++i) {
            if (getUnitSeconds(comboBox.itemData(i).toString()) == getUnitSeconds(unit).value_or(1))
                comboBox.setCurrentIndex(i);
        }
    };
    for (qsizetype column = 0; column < m_preview.names.size(); ++column)
        showUnit(column, HeaderName::parse(m_preview.names[column].toStdString()).unit);
    for (const ColumnMapping::Entry& entry : m_preview.suggestedMapping.entries) {
        if (entry.column.isEmpty())
            continue;
        const qsizetype column = m_preview.references.indexOf(entry.column);
        QComboBox& comboBox = column < 0 ? *m_duplicateRoleComboBox : *m_roleComboBoxes[column];
        comboBox.setCurrentIndex(std::max(0, comboBox.findData(static_cast<int>(entry.role))));
        if (column >= 0 && !entry.unit.isEmpty())
            showUnit(column, entry.unit);
    }
    for (int column = 0; column < m_roleComboBoxes.size(); ++column) {
        connect(m_roleComboBoxes[column], &QComboBox::currentIndexChanged, this,
                [this, column] { changeRole(column); });
        connect(m_unitComboBoxes[column], &QComboBox::currentIndexChanged, this,
                &ColumnMappingDialog::refresh);
    }
    connect(m_duplicateRoleComboBox, &QComboBox::currentIndexChanged, this, &ColumnMappingDialog::refresh);
    refresh();
}

std::optional<ColumnRole> ColumnMappingDialog::getRole(int column) const
{
    const QVariant role = m_roleComboBoxes[column]->currentData();
    return role.isValid() ? std::optional(static_cast<ColumnRole>(role.toInt())) : std::nullopt;
}

/// If the new role of `column` is unique, clears it from any other column.
void ColumnMappingDialog::changeRole(int column)
{
    const std::optional<ColumnRole> role = getRole(column);
    const bool isUnique = role == ColumnRole::Node || role == ColumnRole::Process ||
                          role == ColumnRole::Thread || role == ColumnRole::Region ||
                          role == ColumnRole::Start;
    for (int otherColumn = 0; otherColumn < m_roleComboBoxes.size() && isUnique; ++otherColumn) {
        if (otherColumn != column && getRole(otherColumn) == role)
            m_roleComboBoxes[otherColumn]->setCurrentIndex(0);
    }
    refresh();
}

void ColumnMappingDialog::refresh()
{
    for (int column = 0; column < m_roleComboBoxes.size(); ++column) {
        const std::optional<ColumnRole> role = getRole(column);
        m_unitComboBoxes[column]->setVisible(role && isTimeRole(*role));
        for (int row = 1; row < m_table->rowCount(); ++row)
            m_table->item(row, column)
                ->setForeground(palette().brush(role ? QPalette::Text : QPalette::PlaceholderText));
    }
    const ColumnMapping mapping = getMapping();
    const bool hasTime = mapping.hasRole(ColumnRole::Time) || mapping.hasRole(ColumnRole::Useful);
    m_openButton->setEnabled(hasTime);
    m_statusLabel->setText(hasTime ? "On the command line: --columns " + mapping.toString()
                                   : "Choose the column that holds the time.");
}

ColumnMapping ColumnMappingDialog::getMapping() const
{
    ColumnMapping mapping;
    for (int column = 0; column < m_roleComboBoxes.size(); ++column) {
        if (const std::optional<ColumnRole> role = getRole(column))
            mapping.entries.push_back(
                {*role, m_preview.references[column],
                 isTimeRole(*role) ? m_unitComboBoxes[column]->currentData().toString() : QString()});
    }
    if (!mapping.hasRole(ColumnRole::Process) && !mapping.hasRole(ColumnRole::Thread))
        mapping.entries.push_back({ColumnRole::Process, ColumnMapping::occurrenceKeyword.toString()});
    else if (const QVariant role = m_duplicateRoleComboBox->currentData(); role.isValid())
        mapping.entries.push_back(
            {static_cast<ColumnRole>(role.toInt()), ColumnMapping::occurrenceKeyword.toString()});
    if (m_preview.suggestedMapping.hasRole(ColumnRole::Node) && !mapping.hasRole(ColumnRole::Node))
        mapping.entries.push_back({ColumnRole::Node, {}});
    return mapping;
}

bool ColumnMappingDialog::shouldSaveMapping() const
{
    return m_saveCheckBox->isChecked();
}

} // namespace toposcope
