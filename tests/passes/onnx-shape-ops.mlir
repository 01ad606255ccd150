// RUN: %opt %s --stepwell-lower-onnx-shape-ops --verify-diagnostics | FileCheck %s

// A lowering that declines late leaves nothing of what it had built.
// CHECK: @main
// CHECK-NEXT: tensor.collapse_shape %arg0 {{.*}} into tensor<6x4xf32>
// CHECK-NEXT: "onnx.DepthToSpace"
// CHECK-NEXT: "onnx.Gather"
// CHECK-NEXT: return
!any = tensor<*xf32>
func.func @main(%x: tensor<2x3x4xf32>, %image: tensor<1x3x2x2xf32>) -> (!any, !any, !any) {
  %0 = "onnx.Flatten"(%x) {axis = 2} : (tensor<2x3x4xf32>) -> !any
  // expected-warning @below {{the shape [1, 3, 2, 2] cannot become [1, 2, 2, 0, 2, 2]}}
  %1 = "onnx.DepthToSpace"(%image) {blocksize = 2} : (tensor<1x3x2x2xf32>) -> !any
  // expected-warning @below {{onnx.Gather is not lowered: it lacks operand 1}}
  %2 = "onnx.Gather"(%x) : (tensor<2x3x4xf32>) -> !any
  return %0, %1, %2 : !any, !any, !any
}
