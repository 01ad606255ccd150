file(GLOB sources CONFIGURE_DEPENDS *.cpp tool/*.cpp)
stepwell_engine_objects(upstream_objects mlir_upstream ${sources})

add_executable(stepwell-engine-upstream)
# The C API's archive holds the registration of all dialects and passes, ready compiled.
target_link_libraries(stepwell-engine-upstream PRIVATE upstream_objects stepwell_passes
  stepwell_emit stepwell_onnx ${STEPWELL_ENV}/lib/libMLIRCAPIRegisterEverything.a)
stepwell_engine_catalogue(stepwell-engine-upstream)
set_target_properties(stepwell-engine-upstream PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${STEPWELL_LIBEXEC_DIR})

add_subdirectory(caffe2)
