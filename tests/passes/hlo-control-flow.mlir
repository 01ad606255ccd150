// RUN: %opt %s --stepwell-lower-hlo-control-flow --verify-diagnostics --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @while
// CHECK: scf.while (%[[X:.*]] = %arg0)
// CHECK:   %[[GO:.*]] = tensor.extract %[[X]][]
// CHECK:   scf.condition(%[[GO]]) %[[X]]
// CHECK: } do {
// CHECK:   scf.yield %arg1
// CHECK: } loc("lstm/while")
func.func @while(%first: tensor<i1>, %next: tensor<i1>) -> tensor<i1> {
  %0 = "mhlo.while"(%first) ({
  ^bb0(%x: tensor<i1>):
    "mhlo.return"(%x) : (tensor<i1>) -> ()
  }, {
  ^bb0(%x: tensor<i1>):
    "mhlo.return"(%next) : (tensor<i1>) -> ()
  }) : (tensor<i1>) -> tensor<i1> loc("lstm/while")
  return %0 : tensor<i1>
}

// -----

// CHECK-LABEL: func @if_in_case
// CHECK: scf.index_switch
// CHECK: case 0 {
// CHECK:   scf.if
// CHECK:     scf.yield %arg2
// CHECK:   } else {
// CHECK:     scf.yield %arg3
// CHECK: default {
// CHECK-NEXT: scf.yield %arg3
func.func @if_in_case(%i: tensor<i32>, %p: tensor<i1>, %a: tensor<f32>, %b: tensor<f32>)
    -> tensor<f32> {
  %0 = "mhlo.case"(%i) ({
    %1 = "mhlo.if"(%p) ({
      "mhlo.return"(%a) : (tensor<f32>) -> ()
    }, {
      "mhlo.return"(%b) : (tensor<f32>) -> ()
    }) : (tensor<i1>) -> tensor<f32>
    "mhlo.return"(%1) : (tensor<f32>) -> ()
  }, {
    "mhlo.return"(%b) : (tensor<f32>) -> ()
  }) : (tensor<i32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// CHECK-LABEL: func @declined
// CHECK: "mhlo.while"
// CHECK: "mhlo.if"
// CHECK: "mhlo.case"
func.func @declined(%p: tensor<i1>, %x: tensor<2xf32>) {
  // expected-warning @below {{values that keep their types}}
  %0 = "mhlo.while"(%p) ({
  ^bb0(%y: tensor<i1>):
    "mhlo.return"(%y) : (tensor<i1>) -> ()
  }, {
  ^bb0(%y: tensor<i1>):
    "mhlo.return"(%x) : (tensor<2xf32>) -> ()
  }) : (tensor<i1>) -> tensor<i1>
  // expected-warning @below {{mhlo.if is not lowered: it needs two branches}}
  "mhlo.if"(%p) ({ "mhlo.return"() : () -> () }) : (tensor<i1>) -> ()
  // expected-warning @below {{mhlo.case is not lowered: it needs one tensor<i32>}}
  "mhlo.case"(%p) ({ "mhlo.return"() : () -> () }) : (tensor<i1>) -> ()
  return
}
