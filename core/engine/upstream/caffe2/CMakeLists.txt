add_library(stepwell_caffe2_format STATIC NetDef.proto)
protobuf_generate(TARGET stepwell_caffe2_format IMPORT_DIRS ${PROJECT_SOURCE_DIR}
  PROTOC_OUT_DIR ${PROJECT_BINARY_DIR}/generated)
target_compile_options(stepwell_caffe2_format PRIVATE -w)
target_link_libraries(stepwell_caffe2_format PUBLIC stepwell_protocol)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(upstream_objects PRIVATE ${sources})
target_link_libraries(upstream_objects PUBLIC stepwell_caffe2_format)
