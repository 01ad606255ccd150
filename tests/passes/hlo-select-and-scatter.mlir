// RUN: %opt %s --stepwell-lower-hlo-select-and-scatter --verify-diagnostics | FileCheck %s

// One loop runs over the source, and one within it over a window.
// CHECK: linalg.fill
// CHECK: scf.for
// CHECK: scf.for
// CHECK: "mhlo.compare"
// CHECK: "mhlo.add"
// CHECK: tensor.insert
// CHECK: "mhlo.select_and_scatter"(%arg0, %arg1, %arg2) :
!one = tensor<f32>
func.func @main(%x: tensor<4xf32>, %source: tensor<2xf32>, %start: !one) -> tensor<4xf32> {
  %0 = "mhlo.select_and_scatter"(%x, %source, %start) <{
      window_dimensions = dense<2> : tensor<1xi64>, window_strides = dense<2> : tensor<1xi64>}> ({
  ^bb0(%a: !one, %b: !one):
    %keeps = "mhlo.compare"(%a, %b) : (!one, !one) -> tensor<i1>
    "mhlo.return"(%keeps) : (tensor<i1>) -> ()
  }, {
  ^bb0(%a: !one, %b: !one):
    %sum = "mhlo.add"(%a, %b) : (!one, !one) -> !one
    "mhlo.return"(%sum) : (!one) -> ()
  }) : (tensor<4xf32>, tensor<2xf32>, !one) -> tensor<4xf32>
  // expected-warning @below {{mhlo.select_and_scatter is not lowered: it needs operands}}
  %1 = "mhlo.select_and_scatter"(%x, %source, %start)
      : (tensor<4xf32>, tensor<2xf32>, !one) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
