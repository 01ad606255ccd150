file(GLOB sources CONFIGURE_DEPENDS *.cpp cost/*.cpp)
add_library(stepwell_analysis STATIC ${sources})
target_link_libraries(stepwell_analysis PUBLIC stepwell_base stepwell_protocol)
target_precompile_headers(stepwell_analysis PRIVATE
  <core/protocol/Snapshot.pb.h> <algorithm> <unordered_map>)

add_subdirectory(layout)
