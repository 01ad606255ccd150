# One engine source, compiled once against each build of MLIR.

stepwell_pass_declarations(entry_pass_declarations ${CMAKE_CURRENT_SOURCE_DIR}/common/passes Entry)
file(GLOB_RECURSE common_sources CONFIGURE_DEPENDS common/*.cpp)

add_library(stepwell_engine_process STATIC process/Serve.cpp)
target_link_libraries(stepwell_engine_process PUBLIC stepwell_base stepwell_protocol)

function(stepwell_engine_objects target mlir)
  add_library(${target} OBJECT ${common_sources} ${ARGN})
  add_dependencies(${target} entry_pass_declarations)
  # The loader searches libraries in this order, for each of TensorFlow's 200,000 symbols. With the
  # 80 libraries of Abseil in front, an engine takes half as long again to start.
  target_link_libraries(${target} PUBLIC ${mlir} stepwell_engine_process)
  target_precompile_headers(${target} PRIVATE
    <format> <core/protocol/Engine.pb.h> <mlir/Dialect/Func/IR/FuncOps.h> <mlir/IR/BuiltinOps.h>
    <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h>)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/core/engine/common/Catalogue.cpp PROPERTIES
    COMPILE_OPTIONS -fno-access-control SKIP_PRECOMPILE_HEADERS ON)
  # stepwell-tf-opt links every object but this one.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/core/engine/common/Main.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# The app reads an engine's passes from a file beside it, and so need not start it to plan.
function(stepwell_engine_catalogue program)
  add_custom_command(TARGET ${program} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E env TF_CPP_MIN_LOG_LEVEL=3 TF_ENABLE_ONEDNN_OPTS=0
            $<TARGET_FILE:${program}> --catalogue $<TARGET_FILE:${program}>.catalogue)
endfunction()

add_subdirectory(tensorflow)
add_subdirectory(upstream)
add_subdirectory(xla)
