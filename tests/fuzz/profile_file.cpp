#include "core/importers/importer.h"
#include "tests/fuzz/fuzz_support.h"

// Fuzzes single-file profiles: .cubex and each TAU format. The corpus determines the importer.

using namespace toposcope;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) // NOLINT: the name is libFuzzer's
{
    const QByteArrayView head(data, static_cast<qsizetype>(size));
    const auto isProfileImporter = [&](const Importer* importer) {
        return (importer->getInfo().key == u"cube" || importer->getInfo().key == u"tau") &&
               importer->canReadFile({}, head);
    };
    if (std::ranges::none_of(getImporters(), isProfileImporter))
        return -1;
    test::checkProfileInvariants([&] { return test::loadText({data, size}); });
    return 0;
}
