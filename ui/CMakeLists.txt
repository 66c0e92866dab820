add_library(toposcope_ui STATIC)
add_subdirectory(state)
add_subdirectory(style)
add_subdirectory(models)
add_subdirectory(charts)
add_subdirectory(panels)
add_subdirectory(window)
set_target_properties(toposcope_ui PROPERTIES AUTOMOC ON)
target_link_libraries(toposcope_ui
    PUBLIC toposcope_core Qt6::Widgets Threads::Threads
    PRIVATE toposcope_resources Qt6::Charts Qt6::Svg)
target_precompile_headers(toposcope_ui PRIVATE
    <QAbstractItemView> <QApplication> <QBoxLayout> <QLabel> <QMenu> <QPainter> <QSettings> <QTimer> <future> <ranges>)
