cmake_minimum_required(VERSION 4.4)
project(toposcope VERSION 3.0.0 DESCRIPTION "Explorer for the thread topology of parallel runs" LANGUAGES CXX)

# Clang is supported for the lint and the fuzzers, on GCC 16's standard library.
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
   AND NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
    message(FATAL_ERROR
        "Toposcope requires GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
        "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler and delete ${PROJECT_BINARY_DIR}. "
        "docs/install.md shows how to get one.")
endif()

option(TOPOSCOPE_TESTS "Build the tests" OFF)
option(TOPOSCOPE_BENCHMARKS "Build the benchmarks" OFF)
option(TOPOSCOPE_FUZZERS "Build the fuzzers (needs Clang)" OFF)
option(TOPOSCOPE_UNITY_BUILD "Compile the sources of each directory as one translation unit" ON)
set(TOPOSCOPE_SANITIZERS "" CACHE STRING "What to pass to -fsanitize")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC warns about every function that takes a temporary and returns a reference, even to a constant.
    add_compile_options(-Wno-dangling-reference)
endif()
# The importers call memchr for every tag; this avoids the PLT jump in each call.
add_compile_options(-fno-plt)
if(TOPOSCOPE_SANITIZERS)
    add_compile_options(-fsanitize=${TOPOSCOPE_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${TOPOSCOPE_SANITIZERS})
endif()
if(TOPOSCOPE_FUZZERS)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# With a conda environment's Qt, all other libraries must come from there too.
if(DEFINED ENV{CONDA_PREFIX} AND EXISTS $ENV{CONDA_PREFIX}/lib/cmake/Qt6)
    list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()
find_package(Qt6 6.4 REQUIRED COMPONENTS Core Concurrent Widgets Charts Svg)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)

# Adds sources to `target`. The sources of one directory are compiled as one translation unit, which is
# several times faster than one unit per file. File-local names must therefore be unique in a directory.
function(add_grouped_sources target)
    target_sources(${target} PRIVATE ${ARGN})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${TOPOSCOPE_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source PARENT_PATH directory)
        cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${directory} group)
        set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

add_subdirectory(core)
add_subdirectory(resources)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(packaging)
if(TOPOSCOPE_TESTS OR TOPOSCOPE_BENCHMARKS OR TOPOSCOPE_FUZZERS)
    enable_testing()
    add_subdirectory(tests)
endif()
