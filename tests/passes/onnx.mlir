// RUN: %opt %s --verify-diagnostics --stepwell-inline-onnx-definitions \
// RUN:   --stepwell-infer-onnx-shapes --stepwell-lower-onnx-layers | FileCheck %s

// What follows from shapes becomes a constant, and the function's result gets its shape.
// CHECK-LABEL: @shapes
// CHECK-SAME: -> tensor<2x12xf32>
// CHECK-NEXT: %[[SHAPE:.*]] = arith.constant dense<[2, -1]>
// CHECK-NEXT: "onnx.Reshape"(%arg0, %[[SHAPE]])
func.func @shapes(%x: tensor<2x3x4xf32>) -> tensor<*xf32> {
  %rest = arith.constant dense<-1> : tensor<1xi64>
  %0 = "onnx.Shape"(%x) {end = 1} : (tensor<2x3x4xf32>) -> tensor<*xi64>
  %1 = "onnx.Concat"(%0, %rest) {axis = 0} : (tensor<*xi64>, tensor<1xi64>) -> tensor<*xi64>
  %2 = "onnx.Reshape"(%x, %1) : (tensor<2x3x4xf32>, tensor<*xi64>) -> tensor<*xf32>
  return %2 : tensor<*xf32>
}

// -----

// CHECK-LABEL: @certain_branch
// CHECK-NEXT: "onnx.Exp"(%arg0) : (tensor<3xf32>) -> tensor<3xf32>
// CHECK-NEXT: return
func.func @certain_branch(%x: tensor<3xf32>) -> tensor<*xf32> {
  %no = arith.constant dense<false> : tensor<i1>
  %0 = "onnx.If"(%no) ({
    "onnx.Yield"(%x) : (tensor<3xf32>) -> ()
  }, {
    %1 = "onnx.Exp"(%x) : (tensor<3xf32>) -> tensor<*xf32>
    "onnx.Yield"(%1) : (tensor<*xf32>) -> ()
  }) : (tensor<i1>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

// CHECK-LABEL: @defined
// CHECK-NEXT: "onnx.Mul"(%arg0, %arg0)
// CHECK-NOT: @Square
func.func @defined(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "onnx.Square"(%x) {onnx.definition = @Square} : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
func.func private @Square(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = "onnx.Mul"(%x, %x) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @declined
// CHECK: onnx.MatMul
// CHECK: onnx.MaxPool
func.func @declined(%x: tensor<1x2x3xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  // expected-warning @below {{onnx.MatMul is not lowered: it multiplies 3 columns with 2 rows}}
  %0 = "onnx.MatMul"(%x, %x) : (tensor<1x2x3xf32>, tensor<1x2x3xf32>) -> tensor<*xf32>
  // expected-warning @below {{onnx.MaxPool is not lowered: its strides cannot hold 0}}
  %1 = "onnx.MaxPool"(%x) {kernel_shape = array<i64: 2>, strides = array<i64: 0>}
      : (tensor<1x2x3xf32>) -> tensor<*xf32>
  return %0, %1 : tensor<*xf32>, tensor<*xf32>
}
