// RUN: %opt %s --stepwell-inline-tfl-subgraphs --stepwell-lower-tfl-control-flow \
// RUN:   --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @branch
// CHECK: scf.if
// CHECK-NEXT: %[[ABS:.*]] = "tfl.abs"(%arg1)
// CHECK-NEXT: scf.yield %[[ABS]]
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %arg1
// CHECK-NOT: func.func private
!row = tensor<2xf32>
func.func @branch(%which: tensor<i1>, %x: !row) -> !row {
  %0 = "tf.If"(%which, %x) {then_branch = @yes, else_branch = @no} : (tensor<i1>, !row) -> !row
  return %0 : !row
}
func.func private @yes(%x: !row) -> !row {
  %0 = "tfl.abs"(%x) : (!row) -> !row
  return %0 : !row
}
func.func private @no(%x: !row) -> !row {
  return %x : !row
}

// -----

// CHECK-LABEL: @loops
// CHECK: scf.while (%[[STATE:.*]] = %arg0)
// CHECK-NEXT: %[[GO:.*]] = tensor.extract %[[STATE]][]
// CHECK-NEXT: scf.condition(%[[GO]]) %[[STATE]]
// CHECK: "tfl.while"
func.func @loops(%go: tensor<i1>, %two: tensor<2xi1>) {
  %0 = "tfl.while"(%go) ({
  ^bb0(%state: tensor<i1>):
    "tfl.yield"(%state) : (tensor<i1>) -> ()
  }, {
  ^bb0(%state: tensor<i1>):
    "tfl.yield"(%state) : (tensor<i1>) -> ()
  }) : (tensor<i1>) -> tensor<i1>
  // expected-warning @below {{tfl.while is not lowered: its condition is not one value}}
  %1 = "tfl.while"(%two) ({
  ^bb0(%state: tensor<2xi1>):
    "tfl.yield"(%state) : (tensor<2xi1>) -> ()
  }, {
  ^bb0(%state: tensor<2xi1>):
    "tfl.yield"(%state) : (tensor<2xi1>) -> ()
  }) : (tensor<2xi1>) -> tensor<2xi1>
  return
}
