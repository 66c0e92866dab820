find_package(benchmark REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)

add_executable(toposcope_generate generate.cpp)
target_link_libraries(toposcope_generate PRIVATE toposcope_samples)

add_executable(toposcope_generate_profile generate_profile.cpp)
target_link_libraries(toposcope_generate_profile PRIVATE toposcope_samples)

add_executable(toposcope_detector_rates detector_rates.cpp)
target_link_libraries(toposcope_detector_rates PRIVATE toposcope_samples)

add_executable(toposcope_bench
    chart_bench.cpp core_bench.cpp functions_bench.cpp main.cpp maqao_bench.cpp process_bench.cpp
    profilers_bench.cpp study_bench.cpp table_bench.cpp window_bench.cpp)
set_target_properties(toposcope_bench PROPERTIES UNITY_BUILD ${TOPOSCOPE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(toposcope_bench PRIVATE toposcope_samples toposcope_ui Qt6::Test benchmark::benchmark)
target_compile_definitions(toposcope_bench PRIVATE PROGRAM="$<TARGET_FILE:toposcope>")
add_dependencies(toposcope_bench toposcope)
