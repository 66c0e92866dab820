#include "core/importers/importer.h"

#include "core/importers/cube/cube_importer.h"
#include "core/importers/hpctoolkit/hpctoolkit_importer.h"
#include "core/importers/maqao/maqao_importer.h"
#include "core/importers/maqao/text/maqao_text_importer.h"
#include "core/importers/mpip/mpip_importer.h"
#include "core/importers/table/table_importer.h"
#include "core/importers/tau/tau_importer.h"

#include <array>

namespace toposcope {

std::span<const Importer* const> getImporters()
{
    static const std::array importers = {
        &getCubeImporter(),      &getHpcToolkitImporter(), &getTauImporter(),   &getMaqaoImporter(),
        &getMaqaoTextImporter(), &getMpipImporter(),       &getTableImporter(),
    };
    return importers;
}

} // namespace toposcope
