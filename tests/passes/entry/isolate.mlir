// RUN: stepwell-tf-opt 'stepwell-isolate{op=4 close-shapes=true}' %s | FileCheck %s

// A constant operand comes along, and any other becomes an argument.
// CHECK: @main(%arg0: tensor<1xf32>) -> tensor<1xf32>
// CHECK-NEXT: %[[TWO:.*]] = "tf.Const"
// CHECK-NEXT: %[[POWER:.*]] = "tf.Pow"(%arg0, %[[TWO]])
// CHECK-NEXT: return %[[POWER]]
// CHECK-NOT: func.func
func.func @model(%x: tensor<?xf32>) -> tensor<?xf32> {
  %two = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.Abs"(%x) : (tensor<?xf32>) -> tensor<?xf32>
  %1 = "tf.Pow"(%0, %two) : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
