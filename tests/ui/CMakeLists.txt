target_sources(ui_tests PRIVATE
    charts_test.cpp
    drawing.cpp
    drawing.h
    export_dialog_test.cpp
    figure_files_test.cpp
    machine_test.cpp
    main.cpp
    opening_test.cpp
    pdf_pages.h
    pdf_report_test.cpp
    pictures_test.cpp
    study_view_test.cpp
    tree_test.cpp
    window_fixture.h
)
