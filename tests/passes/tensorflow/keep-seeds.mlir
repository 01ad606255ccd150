// RUN: stepwell-tf-opt stepwell-keep-seeds %s | FileCheck %s

// Only an op with seeds of its own stands between two custom calls.
// CHECK: custom_call @stepwell.seeds() {{.*}}"7,9"
// CHECK-NEXT: "tf.RandomUniform"
// CHECK-NEXT: custom_call @stepwell.seeds()
// CHECK-NEXT: "tf.RandomUniform"
// CHECK-NEXT: return
func.func @main(%shape: tensor<1xi32>) {
  %0 = "tf.RandomUniform"(%shape) {seed = 7, seed2 = 9} : (tensor<1xi32>) -> tensor<?xf32>
  %1 = "tf.RandomUniform"(%shape) {seed = 0, seed2 = 0} : (tensor<1xi32>) -> tensor<?xf32>
  return
}
