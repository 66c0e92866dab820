add_grouped_sources(core_tests
    commands_test.cpp
    data_loss_test.cpp
    manual_test.cpp
    real_reports_test.cpp
    run_program.h
    terminal_test.cpp
)
