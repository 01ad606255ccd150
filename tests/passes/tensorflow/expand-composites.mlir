// RUN: stepwell-tf-opt stepwell-expand-composites %s | FileCheck %s

// CHECK: @main
// CHECK-NEXT: %[[RESULT:.*]] = call @body(%arg0)
// CHECK-NEXT: return %[[RESULT]]
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.composite "my.op" %x {decomposition = @body} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @body(%x: tensor<f32>) -> tensor<f32> {
  return %x : tensor<f32>
}
