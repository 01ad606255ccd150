// RUN: stepwell-tf-opt 'func.func(stepwell-match-tf-kernels)' %s | FileCheck %s

// The kernel sums integers in 64 bits.
// CHECK: %[[WIDE:.*]] = "tf.Cast"(%arg0) {{.*}} -> tensor<300xi64>
// CHECK-NEXT: %[[MEAN:.*]] = "tf.Mean"(%[[WIDE]], %arg1) {{.*}} -> tensor<i64>
// CHECK-NEXT: "tf.Cast"(%[[MEAN]]) {{.*}} -> tensor<i8>
func.func @main(%x: tensor<300xi8>, %axis: tensor<i32>) -> tensor<i8> {
  %0 = "tf.Mean"(%x, %axis) : (tensor<300xi8>, tensor<i32>) -> tensor<i8>
  return %0 : tensor<i8>
}
