#include "tests/fuzz/fuzz_support.h"
#include "tests/support/call_tree_sample.h"

// Writes the seed inputs of each fuzzing corpus below the directory in argv[1].

using namespace toposcope::test;

namespace {

Files createProfileSeeds()
{
    CallTreeSample sample = createSolverSample({2, 1, 2});
    sample.locations[1].isGpu = true;
    const std::string samples =
        "\".TAU application\" 1 1 90 99 0 GROUP=\"TAU_USER\"\n"
        "\"a => [CONTEXT] .TAU application => [SAMPLE] f [{f.c} {3}]\" 1 0 5E+1 50 0 GROUP=\"\"\n"
        "\"do (loop body) [OpenMP location: file:/f.c <1, 2>]\" 1 0 9 9 0 GROUP=\"OpenMP\"\n";
    Files seeds = {
        {"cube/plain", createCubex(sample)},
        {"cube/scalasca",
         createCubex(sample, {.byteOrder = std::endian::big, .hasWrongChecksums = true, .idleSeconds = 1})},
        {"cube/dense",
         createCubex(sample, {.hasWrongChecksums = true, .hasDenseIndex = true, .hasExclusiveTime = true})},
        {"cube/compressed", createCubex(sample, {.isCompressed = true})},
        {"tau_packed/plain", createTauPacked(sample)},
        {"tau_text/merged", createTauMergedXml(sample)},
        {"tau_text/thread", createTauTextFiles(sample).at("profile.0.0.0")},
        {"tau_text/sampled", "3 templated_functions\n# Name\n" + samples}};
    sample.calls[5].kind = SampleCall::Kind::Loop;
    const Files database = createHpcToolkitDatabase(sample);
    seeds["hpctoolkit/plain"] = database.at("meta.db") + database.at("profile.db");
    return seeds;
}

} // namespace

int main(int argc, char* argv[])
{
    if (argc != 2)
        return 2;
    const std::string outputDirectory = argv[1];
    Random random(1);
    Files seeds = {{"text/flat", createFlatCsv(createRandomRun(random))},
                   {"archive/empty", ""},
                   {"text/rich", "run;rank;omp_thread;role;time (ms);useful_time;elapsed;\"x "
                                 "(J)\"\na;0;0;main;1.234,5;1;9;\nb;0;1;helper;2,5;0;9;7\n"}};
    for (int i = 0; i < 10; ++i) {
        const ReportStyle style{i % 2 == 0, i % 4 == 0};
        seeds["text/" + std::to_string(i)] =
            createCopiedText(createRandomRun(random), static_cast<TextFormat>(i % 5), style);
        seeds["page/" + std::to_string(i % 3)] = createTopologyPage(createFuzzRun(), style);
    }
    const SampleRun run = createFuzzRun();
    Files files = createExperiment({&run, 1});
    files.merge(prefixPaths("RESULTS/app_one_html", createHtmlDirectory({&run, 1})));
    for (std::size_t i = 0; i < auxiliaryFilePaths.size(); ++i)
        seeds["side_files/" + std::to_string(i)] = static_cast<char>(i) + files.at(auxiliaryFilePaths.at(i));
    seeds["side_files/amounts"] = '\3' + createCategoriesCsv(run, true);
    seeds.merge(createProfileSeeds());
    writeFiles(outputDirectory, seeds);
    for (const char* name : {"a.tar", "a.zip", "a.tar.gz"})
        writeArchive(outputDirectory + "/archive/" + name, createExperiment({&run, 1}));
}
