find_package(re2 CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stepwell-engine-xla ${sources})
target_link_libraries(stepwell-engine-xla PRIVATE mlir_tensorflow stepwell_engine_process re2::re2)
target_include_directories(stepwell-engine-xla SYSTEM PRIVATE
  ${tensorflow_include}/external/farmhash_archive/src)
set_target_properties(stepwell-engine-xla PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${STEPWELL_LIBEXEC_DIR})
