add_executable(stepwell-layout LayoutMain.cpp)
set_target_properties(stepwell-layout PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${STEPWELL_LIBEXEC_DIR})
target_include_directories(stepwell-layout SYSTEM PRIVATE ${STEPWELL_ENV}/include)
target_link_libraries(stepwell-layout PRIVATE stepwell_protocol
  ${STEPWELL_ENV}/lib/libgvc.so ${STEPWELL_ENV}/lib/libcgraph.so
  ${STEPWELL_ENV}/lib/graphviz/libgvplugin_dot_layout.so)

add_library(stepwell_layout STATIC Layout.cpp)
target_link_libraries(stepwell_layout PUBLIC stepwell_protocol PRIVATE stepwell_base Qt6::Core)
add_dependencies(stepwell_layout stepwell-layout)
