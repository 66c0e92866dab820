target_sources(toposcope_samples PRIVATE
    call_tree_sample.cpp
    call_tree_sample.h
    cube_writer.cpp
    detector_trials.cpp
    detector_trials.h
    hpctoolkit_writer.cpp
    loading.cpp
    loading.h
    profiled_run.cpp
    profiled_run.h
    sample.cpp
    sample.h
    sample_files.cpp
    sample_files.h
    sample_pages.cpp
    sample_rows.cpp
    sample_rows.h
    sample_texts.cpp
    scenarios.cpp
    scenarios.h
    study_runs.cpp
    study_runs.h
    tau_writer.cpp
    window_driver.h
)
target_link_libraries(toposcope_samples PRIVATE ZLIB::ZLIB)
