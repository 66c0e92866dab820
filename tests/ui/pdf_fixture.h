#pragma once

#include <QImage>
#include <QProcess>
#include <QStandardPaths>

#include <gtest/gtest.h>

namespace toposcope::test {

/// A fixture that reads PDF files with the Poppler command-line tools.
class PdfFixture : public testing::Test {
protected:
    void SetUp() override
    {
        if (QStandardPaths::findExecutable("pdftotext").isEmpty())
            GTEST_SKIP() << "needs pdftotext and the other programs of poppler-utils";
    }

    static QByteArray runProgram(const QString& program, const QStringList& arguments)
    {
        QProcess process;
        process.start(program, arguments);
        EXPECT_TRUE(process.waitForFinished() && process.exitCode() == 0) << qPrintable(program);
        return process.readAllStandardOutput();
    }

    /// Returns the text of each page with normalized whitespace.
    static QStringList extractPageTexts(const QString& path)
    {
        QStringList pages = QString::fromUtf8(runProgram("pdftotext", {"-layout", path, "-"}))
                                .split('\f', Qt::SkipEmptyParts);
        for (QString& page : pages)
            page = page.normalized(QString::NormalizationForm_KC).simplified();
        return pages;
    }

    static QImage renderFirstPage(const QString& path, double dpi)
    {
        return QImage::fromData(
            runProgram("pdftoppm", {"-png", "-singlefile", "-r", QString::number(dpi), path}));
    }
};

} // namespace toposcope::test
