# One library per layer. Each links only the layer below it, and none links a GUI library. With
# BUILD_SHARED_LIBS, as in the asan preset, a reference to a higher layer is a link error.
function(add_core_layer target)
    add_library(${target})
    target_link_libraries(${target} PUBLIC ${ARGN})
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
    set_target_properties(${target} PROPERTIES DEFINE_SYMBOL "")
    if(NOT target STREQUAL "toposcope_util" AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
        target_precompile_headers(${target} REUSE_FROM toposcope_util)
    endif()
endfunction()

add_subdirectory(util)
add_subdirectory(io)
add_subdirectory(model)
add_subdirectory(importers)
add_subdirectory(analysis)
add_subdirectory(report)

add_library(toposcope_core INTERFACE)
target_link_libraries(toposcope_core INTERFACE toposcope_importers toposcope_report)
