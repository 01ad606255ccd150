file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(stepwell_onnx STATIC ${sources})
target_compile_definitions(stepwell_onnx PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx)
# libonnx holds the messages too. Linking libonnx_proto as well would register them twice.
target_link_libraries(stepwell_onnx PRIVATE mlir_upstream stepwell_protocol stepwell_passes
  ${STEPWELL_ENV}/lib/libonnx.so)
target_precompile_headers(stepwell_onnx REUSE_FROM stepwell_passes)
