#include "tests/support/examples.h"
#include "tests/support/scenarios.h"

#include <QCommandLineParser>

#include <filesystem>
#include <fstream>

// Writes synthetic reports for benchmarks, for manual inspection, and for the built-in example.

using namespace toposcope::test;

namespace {

std::vector<SampleRun> createRuns(const QCommandLineParser& parser)
{
    const QStringList sizes = parser.value("shape").split('x');
    const RunShape shape{sizes.value(0).toULong(), sizes.value(1).toULong(), sizes.value(2).toULong()};
    std::vector<SampleRun> runs;
    for (unsigned i = 0; i < parser.value("runs").toUInt(); ++i) {
        runs.push_back(
            createNoisyRun({shape.nodeCount + i % 8, shape.processesPerNode, shape.threadsPerProcess},
                           parser.value("outliers").toDouble(), parser.value("seed").toUInt() + i));
        runs.back().name = "run_" + std::to_string(i);
    }
    return runs;
}

void writeWithWaiting(const QString& format, const std::string& path, std::vector<SampleRun> runs)
{
    std::ranges::for_each(runs, &SampleRun::addWaitingTime);
    if (format == u"experiment")
        return writeFiles(path, createExperiment(runs));
    std::filesystem::create_directories(path);
    std::ofstream topology(path + "/topology.html");
    std::ofstream application(path + "/application.html");
    writeTopologyPage(topology, runs);
    writeApplicationPage(application, runs);
}

/// Gives each thread 200 functions with decreasing times and names of typical length.
void writeWithProfiles(const std::string& path, std::vector<SampleRun> runs)
{
    Random random(1);
    runs.front().visitThreads([&](SampleThread& thread, ThreadPosition) {
        for (int i = 0; i < 200; ++i) {
            thread.frames.push_back(
                {"solver::Grid::update_part_" + std::to_string(i), "solver",
                 thread.activeSeconds * (1 + 0.05 * random.drawUniform()) / (6.2 * (i + 1)),
                 "stl_vector.h:1124-1124,grid.cpp:" + std::to_string(10 * i + 1) + '-' +
                     std::to_string(10 * i + 9)});
        }
    });
    writeFiles(path, createExperiment(runs));
}

void writeExamples(const std::string& directory)
{
    std::filesystem::create_directories(directory);
    writeArchive(directory + "/code.tar.xz", createFunctionsExample());
    writeArchive(directory + "/machine.tar.xz", createHardwareExample());
    writeArchive(directory + "/scaling.tar.xz", createScalingExample());
}

void writeReport(const QString& format, const std::string& path, std::vector<SampleRun> runs)
{
    if (format == u"pages" || format == u"experiment")
        return writeWithWaiting(format, path, std::move(runs));
    if (format == u"profiles")
        return writeWithProfiles(path, std::move(runs));
    std::ofstream stream(path);
    if (format == u"page")
        writeTopologyPage(stream, runs);
    else if (format == u"csv")
        writeFlatCsv(stream, runs.front());
    else
        writeText(stream, runs, format == u"fused" ? TextFormat::Concatenated : TextFormat::Tabs);
}

} // namespace

int main(int argc, char* argv[])
{
    const QCoreApplication application(argc, argv);
    QCommandLineParser parser;
    parser.addHelpOption();
    parser.addPositionalArgument("form",
                                 "page, pages, experiment, tabs, fused, csv, profiles, example or examples");
    parser.addPositionalArgument("path", "Where to write it");
    parser.addOptions({{"shape", "Nodes x processes x threads", "NxPxT", "2x4x8"},
                       {"runs", "The number of runs", "N", "1"},
                       {"outliers", "The share of slow threads", "SHARE", "0"},
                       {"seed", "For the noise", "N", "1"}});
    parser.process(application);
    const QStringList arguments = parser.positionalArguments();
    if (arguments.size() != 2)
        parser.showHelp(2);
    if (arguments[0] == u"example")
        writeArchive(arguments[1].toStdString(), createHybridExample());
    else if (arguments[0] == u"examples")
        writeExamples(arguments[1].toStdString());
    else
        writeReport(arguments[0], arguments[1].toStdString(), createRuns(parser));
}
