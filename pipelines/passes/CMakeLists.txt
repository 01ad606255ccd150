set(generated ${PROJECT_BINARY_DIR}/generated)
set(declarations ${generated}/pipelines/passes/Passes.h.inc)
file(MAKE_DIRECTORY ${generated}/pipelines/passes)
add_custom_command(OUTPUT ${declarations}
  COMMAND ${STEPWELL_ENV}/bin/mlir-tblgen -gen-pass-decls -name Stepwell --write-if-changed
    -I ${STEPWELL_ENV}/include ${CMAKE_CURRENT_SOURCE_DIR}/Passes.td -o ${declarations}
  DEPENDS Passes.td)

file(GLOB sources CONFIGURE_DEPENDS *.cpp arrays/*.cpp buffers/*.cpp bundle/*.cpp caffe2/*.cpp
  hlo/*.cpp kernels/*.cpp onnx/*.cpp tfl/*.cpp)
add_library(stepwell_passes STATIC ${sources} ${declarations})
target_include_directories(stepwell_passes SYSTEM PRIVATE ${generated}
  ${tensorflow_include}/external/gemmlowp)
target_link_libraries(stepwell_passes PUBLIC mlir_upstream)
target_precompile_headers(stepwell_passes PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/Bufferization/IR/Bufferization.h>
  <mlir/Dialect/Func/IR/FuncOps.h> <mlir/Dialect/MemRef/IR/MemRef.h> <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Tensor/IR/Tensor.h> <mlir/Pass/Pass.h> <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/Math/IR/Math.h>)

add_executable(stepwell-opt opt/Main.cpp)
target_link_libraries(stepwell-opt PRIVATE stepwell_passes
  ${STEPWELL_ENV}/lib/libMLIRCAPIRegisterEverything.a)
