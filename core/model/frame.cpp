#include "core/model/frame.h"

#include "core/util/format.h"

#include <QRegularExpression>

namespace toposcope {

QString SourceRange::toString() const
{
    // Directories often contain a login name.
    QString name = stripDirectories(file).section('/', -1);
    if (name.isEmpty() || firstLine <= 0)
        return name;
    return name + ':' + QString::number(firstLine) +
           (lastLine >= firstLine ? '-' + QString::number(lastLine) : QString());
}

bool isProgramFrame(const Frame& frame)
{
    if (frame.activity == Activity::Lock)
        return frame.name.contains(u"barrier") || frame.module.startsWith(u"libtbb");
    return frame.activity == Activity::Compute || frame.activity >= Activity::OpenMp;
}

bool hasReliableName(const Frame& frame)
{
    static const QRegularExpression waitKeyword(
        "^(?!omp_).*(mpi_|mpid|barrier|wait|lock|poll|progress|atomic|idle|critical|join)",
        QRegularExpression::CaseInsensitiveOption);
    return frame.activity == Activity::Spin || frame.module.isEmpty() || frame.name.contains(waitKeyword);
}

bool isOpenMpFrame(const Frame& frame)
{
    return frame.activity == Activity::OpenMp || frame.name.contains(u"._omp_fn.") ||
           frame.name.contains(u"omp_outlined") || frame.name.startsWith(u"!$omp");
}

} // namespace toposcope
