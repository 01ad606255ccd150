file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(stepwell_validate STATIC ${sources})
target_link_libraries(stepwell_validate PUBLIC stepwell_core PRIVATE Qt6::Core)
set_source_files_properties(References.cpp PROPERTIES
  COMPILE_DEFINITIONS STEPWELL_PYTHON="${STEPWELL_PYTHON}")

file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/references/*.py)
foreach(script ${scripts})
  cmake_path(GET script FILENAME name)
  configure_file(${script} ${PROJECT_BINARY_DIR}/share/stepwell/python/${name} COPYONLY)
endforeach()
