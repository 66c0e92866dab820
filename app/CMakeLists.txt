add_executable(toposcope)
target_compile_definitions(toposcope PRIVATE TOPOSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(toposcope PRIVATE toposcope_ui)
target_precompile_headers(toposcope PRIVATE <QApplication> <QCommandLineParser> <QPainter> <ranges>)
# Finds a Qt that lies outside the system's directories, such as conda's, after installation too.
set_target_properties(toposcope PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# GCC 16's libstdc++ is newer than that of most systems, Debian 12 included, so the program carries its own.
# Its symbols are hidden: the shared libstdc++ that Qt loads crashes at startup if it binds to some of them.
if(NOT BUILD_SHARED_LIBS AND NOT TOPOSCOPE_SANITIZERS)
    target_link_options(toposcope PRIVATE -static-libstdc++ "LINKER:--exclude-libs,ALL")
endif()
add_grouped_sources(toposcope
    application.cpp
    application.h
    chart.cpp
    chart_request.cpp
    chart_request.h
    command.cpp
    command.h
    command_list.cpp
    compare.cpp
    console.cpp
    console.h
    explain.cpp
    functions.cpp
    main.cpp
    report.cpp
    summary.cpp
    summary.h
    threads.cpp
    window.cpp
)
