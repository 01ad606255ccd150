// RUN: stepwell-tf-opt stepwell-expand-custom-calls %s | FileCheck %s

// CHECK: WARNING: stablehlo.custom_call is not lowered: TopK needs one operand, and two results
// CHECK: chlo.top_k(%arg0, k = 2)
// CHECK-NEXT: custom_call @TopK(%arg0) : (tensor<5xf32>) -> tensor<2xf32>
func.func @main(%x: tensor<5xf32>) {
  %0:2 = stablehlo.custom_call @TopK(%x) : (tensor<5xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  %1 = stablehlo.custom_call @TopK(%x) : (tensor<5xf32>) -> tensor<2xf32>
  return
}
