add_library(toposcope_samples STATIC)
add_subdirectory(support)
target_link_libraries(toposcope_samples PUBLIC toposcope_core PRIVATE LibArchive::LibArchive ZLIB::ZLIB)

if(TOPOSCOPE_BENCHMARKS)
    add_subdirectory(bench)
endif()
if(TOPOSCOPE_FUZZERS)
    add_subdirectory(fuzz)
endif()
if(NOT TOPOSCOPE_TESTS)
    return()
endif()

find_package(GTest REQUIRED CONFIG)
find_package(LibXml2 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)
include(GoogleTest)
set(TOPOSCOPE_REAL_REPORTS ${PROJECT_SOURCE_DIR}/../shared/reports
    CACHE PATH "Real reports with an expected.json; their tests skip when it is absent")

function(add_test_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "DIRECTORIES;LIBRARIES;HEADERS")
    add_executable(${name})
    foreach(directory IN LISTS suite_DIRECTORIES)
        add_subdirectory(${directory})
    endforeach()
    target_link_libraries(${name} PRIVATE toposcope_samples GTest::gmock ${suite_LIBRARIES})
    # Optimizing the tests themselves would take far longer than it saves.
    target_compile_options(${name} PRIVATE -O0)
    target_precompile_headers(${name} PRIVATE <gmock/gmock.h> <QTemporaryDir> <QStringList> <ranges> ${suite_HEADERS})
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

add_test_suite(core_tests DIRECTORIES core app LIBRARIES GTest::gtest_main LibArchive::LibArchive LibXml2::LibXml2)
target_compile_definitions(core_tests PRIVATE
    PROGRAM="$<TARGET_FILE:toposcope>" REAL_REPORTS="${TOPOSCOPE_REAL_REPORTS}" SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
    SANITIZERS="${TOPOSCOPE_SANITIZERS}")
add_dependencies(core_tests toposcope)
add_test_suite(ui_tests DIRECTORIES ui LIBRARIES toposcope_ui Qt6::Test HEADERS <QtWidgets> <QTest> <future>)
