add_executable(stepwell-layout Effort.cpp LayoutMain.cpp)
set_target_properties(stepwell-layout PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${STEPWELL_LIBEXEC_DIR})
target_include_directories(stepwell-layout SYSTEM PRIVATE ${STEPWELL_ENV}/include)
target_link_libraries(stepwell-layout PRIVATE stepwell_protocol
  ${STEPWELL_ENV}/lib/libgvc.so ${STEPWELL_ENV}/lib/libcgraph.so
  ${STEPWELL_ENV}/lib/graphviz/libgvplugin_dot_layout.so)

stepwell_folder(core/layout Effort.cpp LayoutMain.cpp)
target_link_libraries(stepwell_layout PRIVATE Qt6::Core)
add_dependencies(stepwell_layout stepwell-layout)
