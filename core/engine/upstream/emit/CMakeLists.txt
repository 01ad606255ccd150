file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(stepwell_emit STATIC ${sources})
target_link_libraries(stepwell_emit PRIVATE mlir_upstream stepwell_base stepwell_protocol stepwell_passes
  ${STEPWELL_ENV}/lib/liblldELF.a ${STEPWELL_ENV}/lib/liblldCommon.a
  ${STEPWELL_ENV}/lib/libLLVM.so.21.1 ${STEPWELL_ENV}/lib/libz.so.1 ${STEPWELL_ENV}/lib/libzstd.so.1)
add_dependencies(stepwell_emit stepwell_link_kit)
target_precompile_headers(stepwell_emit REUSE_FROM stepwell_passes)
