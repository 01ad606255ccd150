// RUN: %opt %s --stepwell-lower-onnx-types --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @lowered
// CHECK-SAME: (%arg0: tensor<2xi8> {stepwell.type = tensor<2xui8>})
func.func @lowered(%x: tensor<2xui8>) -> tensor<2xui8> {
  return %x : tensor<2xui8>
}

// -----

// An operator that is left keeps its signs.
// CHECK-LABEL: @left
// CHECK-SAME: (%arg0: tensor<2xui8>)
func.func @left(%x: tensor<2xui8>) -> tensor<?xui8> {
  // expected-warning @below {{onnx.Unique is not lowered: Stepwell has no rule for it, as the shape}}
  %0 = "onnx.Unique"(%x) : (tensor<2xui8>) -> tensor<?xui8>
  return %0 : tensor<?xui8>
}
