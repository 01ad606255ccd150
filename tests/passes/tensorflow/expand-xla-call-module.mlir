// RUN: stepwell-tf-opt stepwell-expand-xla-call-module %s | FileCheck %s

// The reader of portable artifacts takes text as well as bytecode.
// CHECK: @outer
// CHECK-NEXT: %[[SINE:.*]] = stablehlo.sine %arg0
// CHECK-NEXT: return %[[SINE]]
func.func @outer(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.XlaCallModule"(%x) {
    Sout = [#tf_type.shape<>], platforms = ["CPU"], version = 9,
    module = "func.func @main(%x: tensor<f32>) -> tensor<f32> { %0 = stablehlo.sine %x : tensor<f32> return %0 : tensor<f32> }"
  } : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
