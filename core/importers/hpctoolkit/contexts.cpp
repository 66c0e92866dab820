#include "core/importers/hpctoolkit/contexts.h"

#include "core/importers/hpctoolkit/profile_db.h"

#include <QRegularExpression>

namespace toposcope::hpctoolkit {

struct FunctionTraits {
    Activity activity = Activity::Compute;
    /// Everything that the function calls is part of its waiting.
    bool isBlockingCall = false;
    /// The body of an OpenMP task or region, which a thread may run from inside a barrier.
    bool isOutlined = false;
};

/// The state that a context passes to its children.
struct ContextScope {
    CallNodeId node = CallNodeId::None; ///< the innermost loop or function
    FrameId function = {};
    bool isInBlockingCall = false;
};

namespace {

FunctionTraits classifyFunction(const Frame& function)
{
    static const QRegularExpression mpiCall(R"(^(P?MPI_|p?mpi_\w+_$))");
    static const QRegularExpression openMpWait(
        R"(^(<omp (idle|\w+ wait)>|(GOMP|gomp|__kmpc?)_\w*(barrier|taskwait)|GOMP_critical_\w*start|__kmpc_critical))");
    static const QRegularExpression pollCall(R"(^(__GI_)?_*(poll|epoll_wait)$)");
    static const QRegularExpression lockWait(
        R"(^(__GI_)?_*pthread_(join|barrier_wait|cond_(timed)?wait|mutex_lock)\b)");
    static const QRegularExpression outlinedBody(R"(\._omp_fn\.|\.omp_(outlined|task_entry))");

    const Activity activity = classifyFrame(function.name, function.module);
    if (function.name.contains(outlinedBody))
        return {Activity::Compute, false, true};
    if (function.name.contains(mpiCall))
        return {activity == Activity::Startup ? activity : Activity::Mpi, true};
    if (function.name.contains(openMpWait))
        return {Activity::OpenMp, true};
    if (function.name.contains(pollCall))
        return {Activity::Background, true};
    if (function.name.contains(lockWait))
        return {Activity::Lock, true};
    // The call tree shows when a thread waits. Any other time in a driver or in the thread library is
    // spent on the program's behalf, as in a call to the GPU.
    return {activity == Activity::Background || activity == Activity::Lock ? Activity::System : activity};
}

} // namespace

class ContextMap::Builder {
public:
    Builder(ContextMap& map, const MetaDb& meta, RunBuilder& builder)
        : m_map(map), m_meta(meta), m_builder(builder),
          m_traits(std::from_range, meta.functions | std::views::transform(classifyFunction))
    {
    }

    void addContexts()
    {
        const FrameId unattributedFrame = m_builder.internFrame({"(no call path)", {}, {}, Activity::System});
        m_map.m_unattributedNode = m_builder.internCallNode(CallNodeId::None, unattributedFrame);
        m_map.m_nodeByContextId.insert(ProfileDb::rootContext, {m_map.m_unattributedNode});
        std::vector<ContextScope> scopes;
        scopes.reserve(m_meta.contexts.size());
        for (const Context& context : m_meta.contexts) {
            ContextScope scope = context.parent == noIndex
                                     ? ContextScope{m_map.m_unattributedNode, unattributedFrame}
                                     : scopes[context.parent];
            if (context.kind == Context::Kind::Function)
                scope = enterFunction(context, scope);
            else if (context.kind == Context::Kind::Loop && context.file != noIndex && context.line > 0)
                scope.node = enterLoop(context, scope);
            if (context.kind != Context::Kind::Function && context.file != noIndex) {
                const SourceRange line{m_meta.files.at(context.file), context.line, context.line};
                extendToLastLine(scope.function, line);
                extendToLastLine(m_builder.getCallNode(scope.node).frame, line);
            }
            scopes.push_back(scope);
        }
        // An outer loop extends at least as far as its inner loops, which were added after it.
        for (const CallNodeId node : std::views::reverse(m_loopNodes)) {
            const CallTree::Node& loop = m_builder.getCallNode(node);
            extendToLastLine(m_builder.getCallNode(loop.parent).frame, m_builder.getFrame(loop.frame).source);
        }
    }

private:
    ContextScope enterFunction(const Context& context, const ContextScope& outerScope)
    {
        const FunctionTraits& traits = m_traits[context.function];
        const Activity callerActivity = m_builder.getFrame(outerScope.function).activity;
        const bool leavesBlockingCall = traits.isOutlined && callerActivity == Activity::OpenMp;
        const bool isInBlockingCall = outerScope.isInBlockingCall && !leavesBlockingCall;
        const FrameId frame =
            internFunction(context.function, isInBlockingCall ? callerActivity : traits.activity);
        const bool isOutermost = outerScope.node == m_map.m_unattributedNode;
        const CallNodeId node =
            m_builder.internCallNode(isOutermost ? CallNodeId::None : outerScope.node, frame,
                                     isInBlockingCall ? CallKind::RuntimeInternal : CallKind::Direct);
        m_map.m_nodeByContextId.insert(context.id, {node, isOutermost});
        return {node, frame, isInBlockingCall || traits.isBlockingCall};
    }

    CallNodeId enterLoop(const Context& context, const ContextScope& outerScope)
    {
        const Frame& function = m_builder.getFrame(outerScope.function);
        const FrameId frame =
            m_builder.internFrame({function.name,
                                   function.module,
                                   {m_meta.files.at(context.file), context.line, context.line},
                                   function.activity,
                                   std::to_underlying(outerScope.function)});
        const CallNodeId node = m_builder.internCallNode(outerScope.node, frame);
        m_map.m_nodeByContextId.insert(context.id, {node});
        m_loopNodes.push_back(node);
        return node;
    }

    FrameId internFunction(Index functionIndex, Activity activity)
    {
        const auto [entry, isNew] = m_frameByFunction.try_emplace({functionIndex, activity});
        if (isNew) {
            // Each inlined copy of a function has its own record, with the module and line of the copy.
            Frame frame =
                *m_firstRecordByName
                     .try_emplace(m_meta.functions[functionIndex].name, &m_meta.functions[functionIndex])
                     .first->second;
            frame.activity = activity;
            entry->second = m_builder.internFrame(std::move(frame));
        }
        return entry->second;
    }

    /// Only the first line of a frame is stored, so its range extends to the last line with a sample.
    void extendToLastLine(FrameId frame, const SourceRange& lines)
    {
        if (const int firstLine = m_builder.getFrame(frame).source.firstLine;
            firstLine > 0 && lines.lastLine > firstLine)
            m_builder.extendSourceRange(frame, {lines.file, lines.lastLine, lines.lastLine});
    }

    ContextMap& m_map;
    const MetaDb& m_meta;
    RunBuilder& m_builder;
    std::vector<FunctionTraits> m_traits;
    std::vector<CallNodeId> m_loopNodes;
    std::map<std::pair<Index, Activity>, FrameId> m_frameByFunction;
    std::map<QString, const Frame*> m_firstRecordByName;
};

ContextMap::ContextMap(const MetaDb& meta, RunBuilder& builder)
{
    Builder(*this, meta, builder).addContexts();
}

} // namespace toposcope::hpctoolkit
