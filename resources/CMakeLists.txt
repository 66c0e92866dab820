qt_add_resources(generated icons.qrc resources.qrc)
add_library(toposcope_resources OBJECT ${generated})
target_link_libraries(toposcope_resources PRIVATE Qt6::Core)
# Nothing refers to the resources by name, so a linker would drop them from a static library.
target_link_libraries(toposcope_resources INTERFACE $<TARGET_OBJECTS:toposcope_resources>)
