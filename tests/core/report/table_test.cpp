#include "core/report/tables/table.h"
#include "core/report/writers/csv_writer.h"
#include "core/report/writers/json_writer.h"
#include "core/report/writers/terminal_text.h"
#include "tests/support/import_helpers.h"

#include <QBuffer>
#include <QJsonDocument>

#include <gmock/gmock.h>

namespace toposcope::test {

namespace {

struct Sample {
    QString name;
    bool isWaiting = false;
    int visitCount = 0;
    double fraction = 0;
};

Table createSampleTable()
{
    using enum CellFormat::Type;
    const ColumnDefinitions<Sample> columns = {
        {{"fraction", "Share", {Fraction, 1}}, &Sample::fraction},
        {{"name", "Name"}, &Sample::name},
        {{"visits", "Visits", {Count}}, &Sample::visitCount},
        {{"waiting", "Waiting"}, &Sample::isWaiting},
    };
    return createTable(selectColumns(columns, {"name", "waiting", "visits", "fraction"}),
                       {{"=a,b", true, 12'800, 0.25}, {"c", false, 1, noValue}});
}

TEST(Table, TextShowsTitlesAndFormattedValues)
{
    EXPECT_EQ(formatTable(createSampleTable()), "\n"
                                                "  Name  Waiting  Visits  Share\n"
                                                "  =a,b  true     12,800  25.0%\n"
                                                "  c     false         1      –\n");
}

TEST(Table, JsonHasKeysAndTypedValues)
{
    EXPECT_EQ(
        QJsonDocument(createTableJson(createSampleTable())).toJson(QJsonDocument::Compact).toStdString(),
        R"([{"fraction":0.25,"name":"=a,b","visits":12800,"waiting":true},)"
        R"({"fraction":null,"name":"c","visits":1,"waiting":false}])");
}

TEST(Table, CsvHasOneHeaderAndUnformattedValues)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    CsvWriter csv(buffer);
    csv.writeTable(createSampleTable());
    csv.writeTable(createSampleTable());
    const std::string rows = "\"'=a,b\",true,12800,0.25\nc,false,1,\n";
    EXPECT_EQ(buffer.data().toStdString(), "name,waiting,visits,fraction\n" + rows + rows);
}

TEST(Table, TransposeKeepsCellFormats)
{
    const Table table = transposeTable(createSampleTable(), {"Field", "First", "Second"});
    EXPECT_THAT(table.rows.at(3).formatCells(), testing::ElementsAre("Share", "25.0%", "–"));
}

} // namespace

} // namespace toposcope::test
