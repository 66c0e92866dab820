add_core_layer(toposcope_util Qt6::Core Qt6::Concurrent)
target_include_directories(toposcope_util PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(toposcope_util PUBLIC QT_NO_CAST_TO_ASCII)
target_precompile_headers(toposcope_util PRIVATE
    <QHash> <QIODevice> <QRegularExpression> <QStringList> <algorithm> <cmath> <functional> <map> <memory> <ranges>
    <span>)
add_grouped_sources(toposcope_util
    cancellation.h
    format.cpp
    format.h
    group_by.h
    index.h
    parallel_for.cpp
    parallel_for.h
    string_pool.h
)
