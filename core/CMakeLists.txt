# The engines use this too.
file(GLOB base_sources CONFIGURE_DEPENDS base/*.cpp)
add_library(stepwell_base STATIC ${base_sources})
target_link_libraries(stepwell_base PRIVATE utf8_range::utf8_validity)

add_subdirectory(protocol)
add_subdirectory(analysis)
add_subdirectory(engine)

# The data under pipelines/ is compiled in.
file(GLOB_RECURSE pipeline_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/pipelines/*.txtpb)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pipeline_files})
set(retired_file ${PROJECT_SOURCE_DIR}/pipelines/retired.txtpb)
list(REMOVE_ITEM pipeline_files ${retired_file})
file(READ ${retired_file} retired_names)
configure_file(workspace/RetiredNames.inc.in RetiredNames.inc @ONLY)
foreach(file ${pipeline_files})
  file(READ ${file} content)
  string(APPEND pipeline_data "${content}")
endforeach()
configure_file(workspace/PipelineData.inc.in PipelineData.inc @ONLY)

find_library(archive_library archive REQUIRED)
find_library(deflate_library deflate REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS import/*.cpp import/dump/*.cpp
  workspace/*.cpp workspace/tool/*.cpp export/*.cpp
  export/*/*.cpp explain/*.cpp explain/*/*.cpp tflite/*.cpp)
add_library(stepwell_core STATIC ${sources})
target_include_directories(stepwell_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(stepwell_core PUBLIC stepwell_analysis stepwell_base
  PRIVATE ${archive_library} ${deflate_library})
set_source_files_properties(export/reproducer/BugReport.cpp PROPERTIES
  COMPILE_DEFINITIONS STEPWELL_VERSION="${PROJECT_VERSION}")
target_precompile_headers(stepwell_core PRIVATE
  <filesystem> <format> <map> <set> <core/protocol/Engine.pb.h> <core/protocol/Presets.pb.h>)

add_subdirectory(validate)
add_subdirectory(workspace/session)
