#include "tests/fuzz/fuzz_support.h"

// Fuzzes an HPCToolkit database: meta.db followed by profile.db.

using namespace toposcope;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) // NOLINT: the name is libFuzzer's
{
    static const test::TemporaryDirectory tempDirectory;
    const std::string bytes(data, size);
    const std::size_t profileOffset = bytes.find("HPCTOOLKITprof");
    if (profileOffset == std::string::npos)
        return -1;
    tempDirectory.addFiles(
        {{"meta.db", bytes.substr(0, profileOffset)}, {"profile.db", bytes.substr(profileOffset)}});
    test::checkProfileInvariants([&] { return test::loadPath(tempDirectory.getPath()); });
    return 0;
}
