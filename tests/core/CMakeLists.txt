target_sources(core_tests PRIVATE
    architecture_test.cpp
    archive_test.cpp
    bad_input_test.cpp
    broken_bins_test.cpp
    code_test.cpp
    comparison_test.cpp
    explain_test.cpp
    findings_test.cpp
    forms_test.cpp
    output_file_test.cpp
    maqao_test.cpp
    own_timings_test.cpp
    sources_test.cpp
    statistics_test.cpp
    study_test.cpp
    tag_scanner_test.cpp
)
