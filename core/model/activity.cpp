#include "core/model/activity.h"

#include <QRegularExpression>

#include <vector>

namespace toposcope {
namespace {

struct ClassificationRule {
    Activity activity;
    QRegularExpression function;
    QRegularExpression module;
};

/// Returns the rules in priority order: the first that matches both function and module applies. A stripped
/// library reports the nearest exported symbol instead of the real one, so runtimes are matched by module
/// alone.
std::vector<ClassificationRule> createRules()
{
    const auto createRule = [](Activity activity, const QString& function, const QString& module) {
        return ClassificationRule{activity, QRegularExpression(function), QRegularExpression(module)};
    };
    const QString libcModule = R"(^(libc[.-]|libpthread|$))";
    const QString systemPrefix = "^(__GI_)?_*(libc_)?";
    // clang-format off
    return {
        createRule(Activity::Startup, R"((?i)^p?mpi_(init|init_thread|finalize)(_*$|\())", ""),
        createRule(Activity::Atomic, "^(__kmpc_atomic|GOMP_atomic)", ""),
        createRule(Activity::Background, systemPrefix + "(p?poll|epoll_p?wait|p?select|sig(timed)?wait)(_nocancel)?$", libcModule),
        createRule(Activity::Background, systemPrefix + "((clock_)?nanosleep|u?sleep)(_nocancel|@.*)?$", libcModule),
        createRule(Activity::Background, "^(event_base_loop|__kmp_launch_monitor)$", ""),
        createRule(Activity::Background, "", R"(^(libevent|libpmix|mca_pmix|.*_dri\.so|libLLVM|libGLX?[._]|libcuda\.))"),
        createRule(Activity::Transfer, systemPrefix + "process_vm_(read|write)v$", ""),
        createRule(Activity::Mpi, "", R"(^(libmpi|libopen-(pal|rte)|mca_|libuc[mpst][._]|libfabric|libpsm|lib\w+-fi\.))"),
        createRule(Activity::Mpi, R"(^(P?MPI_[A-Z][a-z]|p?mpi_\w+_$))", ""),
        createRule(Activity::OpenMp, "", "^(libgomp|libiomp|libomp|libnvomp)"),
        createRule(Activity::OpenMp, R"(^(GOMP|gomp|__kmpc?)_\w*(barrier|wait))", ""),
        createRule(Activity::Lock, "", "^(libpthread|libtbb[.0-9])"),
        createRule(Activity::Lock, "pthread_|lll_|futex", "^libc[.-]"),
        createRule(Activity::Lock, systemPrefix + "pthread_(join|barrier_wait|cond_(timed)?wait|mutex_lock)", "^$"),
        createRule(Activity::Io, systemPrefix + R"((IO_\w+|p?(read|write)v?(64)?|f(read|write|open|close|flush|sync))$)", libcModule),
        createRule(Activity::Io, systemPrefix + "(send(msg|to)?|recv(msg|from)?|accept|connect|shutdown|close|ioctl)$", "^libc[.-]"),
        createRule(Activity::Io, systemPrefix + "(v?f?printf|v?f?scanf|f?gets|f?puts)", "^libc[.-]"),
        createRule(Activity::System, "", R"(^(libc[.-]|ld[-.]|kernel$|SYSTEM CALL|\[?vdso|linux-vdso))"),
    };
    // clang-format on
}

} // namespace

Activity classifyFrame(const QString& function, const QString& module)
{
    static const std::vector<ClassificationRule> rules = createRules();
    for (const ClassificationRule& rule : rules) {
        if (module.contains(rule.module) && function.contains(rule.function))
            return rule.activity;
    }
    return Activity::Compute;
}

bool isWaitLoopName(const QString& function)
{
    static const QRegularExpression waitKeyword(
        "((^|[^A-Za-z])(spin|(busy)?wait|sync|barrier|poll|idle)|Spin|Wait|"
        "Sync|Barrier|Poll|Idle)(lock|wait|loop)?($|[^a-z])");
    return function.section('(', 0, 0).contains(waitKeyword);
}

} // namespace toposcope
