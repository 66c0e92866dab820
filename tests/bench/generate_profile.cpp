#include "tests/support/call_tree_sample.h"

#include <QFileInfo>

#include <iostream>

// Writes a synthetic call tree profile in the format of one of the supported profilers.

using namespace toposcope::test;

int main(int argc, char* argv[])
{
    const QStringList arguments(argv + 1, argv + argc);
    const QStringList sizes = arguments.value(2).split('x');
    const QStringList formats = {"cubex", "tau", "hpctoolkit"};
    if (arguments.size() != 4 || !formats.contains(arguments[0]) || sizes.size() != 3) {
        std::cerr
            << "usage: toposcope_generate_profile cubex|tau|hpctoolkit PATH NODESxPROCESSESxTHREADS CALLS\n";
        return 2;
    }
    Random random(1);
    const CallTreeSample sample = createRandomCallTree(
        random, {sizes[0].toULong(), sizes[1].toULong(), sizes[2].toULong()}, arguments[3].toULong());
    const QFileInfo path(arguments[1]);
    if (arguments[0] == u"cubex") {
        Files file;
        file[path.fileName().toStdString()] = createCubex(sample);
        writeFiles(path.absolutePath().toStdString(), file);
    } else {
        writeFiles(arguments[1].toStdString(),
                   arguments[0] == u"tau" ? createTauTextFiles(sample) : createHpcToolkitDatabase(sample));
    }
}
