// RUN: %opt %s --stepwell-lower-onnx-control-flow --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @counted
// CHECK: scf.for {{.*}} iter_args(%[[STATE:.*]] = %arg0)
// CHECK: %[[NEXT:.*]] = "onnx.Exp"(%[[STATE]])
// CHECK-NEXT: scf.yield %[[NEXT]]
!row = tensor<2xf32>
func.func @counted(%x: !row) -> !row {
  %count = arith.constant dense<3> : tensor<i64>
  %true = arith.constant dense<true> : tensor<i1>
  %0 = "onnx.Loop"(%count, %true, %x) ({
  ^bb0(%step: tensor<i64>, %go: tensor<i1>, %state: !row):
    %next = "onnx.Exp"(%state) : (!row) -> !row
    "onnx.Yield"(%go, %next) : (tensor<i1>, !row) -> ()
  }) : (tensor<i64>, tensor<i1>, !row) -> !row
  return %0 : !row
}

func.func @uneven(%which: tensor<i1>, %x: !row, %y: tensor<3xf32>) -> tensor<?xf32> {
  // expected-warning @below {{onnx.If is not lowered: its branches give different shapes}}
  %0 = "onnx.If"(%which) ({
    "onnx.Yield"(%x) : (!row) -> ()
  }, {
    "onnx.Yield"(%y) : (tensor<3xf32>) -> ()
  }) : (tensor<i1>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
