find_package(re2 CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stepwell-engine-xla ${sources})
target_link_libraries(stepwell-engine-xla PRIVATE stepwell_engine_process mlir_tensorflow re2::re2)
target_include_directories(stepwell-engine-xla SYSTEM PRIVATE
  ${tensorflow_include}/external/farmhash_archive/src)
target_precompile_headers(stepwell-engine-xla PRIVATE
  <format> <core/protocol/Engine.pb.h> <xla/hlo/ir/hlo_module.h>)
set_target_properties(stepwell-engine-xla PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${STEPWELL_LIBEXEC_DIR})
