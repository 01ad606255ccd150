file(GLOB protos CONFIGURE_DEPENDS *.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

file(GLOB helpers CONFIGURE_DEPENDS *.cpp)
add_library(stepwell_protocol STATIC ${protos} ${helpers})
protobuf_generate(TARGET stepwell_protocol IMPORT_DIRS ${PROJECT_SOURCE_DIR}
  PROTOC_OUT_DIR ${generated})
target_include_directories(stepwell_protocol SYSTEM PUBLIC ${generated})
# Generated sources share file-local names, so each is compiled alone.
target_precompile_headers(stepwell_protocol PRIVATE
  <google/protobuf/extension_set.h> <google/protobuf/generated_message_reflection.h>
  <google/protobuf/generated_message_tctable_impl.h> <google/protobuf/map_field.h>
  <google/protobuf/reflection_ops.h> <google/protobuf/wire_format.h>)
get_target_property(sources stepwell_protocol SOURCES)
list(FILTER sources INCLUDE REGEX "\\.pb\\.cc$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -w)
target_link_libraries(stepwell_protocol PUBLIC stepwell_base protobuf::libprotobuf
  PRIVATE utf8_range::utf8_validity)
