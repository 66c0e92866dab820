#pragma once

#include <QWidget>

// These functions return an empty path if the user cancels.
namespace toposcope {

/// Offers one name filter per format.
QString promptForReportFile(QWidget* parent, const QString& title, const QString& startDirectory);
QString promptForReportDirectory(QWidget* parent, const QString& title, const QString& startDirectory);

/// Shows the built-in manual.
void showManual(QWidget* parent);
void showAboutDialog(QWidget* parent);

} // namespace toposcope
