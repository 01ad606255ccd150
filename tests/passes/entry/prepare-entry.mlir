// RUN: stepwell-tf-opt 'stepwell-prepare-entry{function=predict}' %s | FileCheck %s

// CHECK: func.func private @former_main(
// CHECK: func.func @main(
// CHECK-NEXT: call @former_main(
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  return %x : tensor<f32>
}
func.func @predict(%x: tensor<f32>) -> tensor<f32> {
  %0 = call @main(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
