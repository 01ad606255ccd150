# The two builds of MLIR. Only code that is linked into an engine may use these targets.

add_library(mlir_upstream INTERFACE)
target_link_libraries(mlir_upstream INTERFACE
  ${STEPWELL_ENV}/lib/libMLIR.so.21.1 ${STEPWELL_ENV}/lib/libLLVM.so.21.1)

# TensorFlow ships its MLIR's headers but not LLVM's, for which the environment's serve. They are
# ordinary include folders so that they come before the environment's MLIR.
set(tensorflow_include ${STEPWELL_ENV}/lib/python3.12/site-packages/tensorflow/include)
set(STEPWELL_TENSORFLOW_LIBRARIES
  ${STEPWELL_ENV}/lib/libtensorflow_cc.so.2 ${STEPWELL_ENV}/lib/libtensorflow_framework.so.2)
add_library(mlir_tensorflow INTERFACE)
target_include_directories(mlir_tensorflow INTERFACE
  ${tensorflow_include} ${tensorflow_include}/external/llvm-project/mlir/include)
foreach(prefix mlir/ tensorflow/ tsl/ xla/ Eigen/ unsupported/ ml_dtypes/)
  target_compile_options(mlir_tensorflow INTERFACE --system-header-prefix=${prefix})
endforeach()
target_compile_definitions(mlir_tensorflow INTERFACE LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING)
target_link_libraries(mlir_tensorflow INTERFACE ${STEPWELL_TENSORFLOW_LIBRARIES})

# Generates the pass declarations of FOLDER/Passes.td, under the same path in the generated tree.
function(stepwell_pass_declarations target folder group)
  file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${folder})
  set(output ${PROJECT_BINARY_DIR}/generated/${relative}/Passes.h.inc)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/${relative})
  add_custom_command(OUTPUT ${output} DEPENDS ${folder}/Passes.td
    COMMAND ${STEPWELL_ENV}/bin/mlir-tblgen -gen-pass-decls -name ${group} --write-if-changed
            -I ${STEPWELL_ENV}/include ${folder}/Passes.td -o ${output})
  add_custom_target(${target} DEPENDS ${output})
endfunction()
