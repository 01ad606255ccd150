stepwell_pass_declarations(pass_declarations ${CMAKE_CURRENT_SOURCE_DIR} Stepwell)
stepwell_pass_declarations(running_pass_declarations ${CMAKE_CURRENT_SOURCE_DIR}/running Running)

file(GLOB sources CONFIGURE_DEPENDS *.cpp arrays/*.cpp buffers/*.cpp bundle/*.cpp caffe2/*.cpp
  hlo/*.cpp kernels/*.cpp lowering/*.cpp onnx/*.cpp running/*.cpp tfl/*.cpp)
add_library(stepwell_passes STATIC ${sources})
add_dependencies(stepwell_passes pass_declarations running_pass_declarations)
target_include_directories(stepwell_passes SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated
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
