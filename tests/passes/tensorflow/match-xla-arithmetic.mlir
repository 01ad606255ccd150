// RUN: stepwell-tf-opt stepwell-match-xla-arithmetic %s | FileCheck %s

// The sum of booleans does not wrap around.
// CHECK-LABEL: @truths
// CHECK-NEXT: mhlo.or %arg0, %arg1
func.func @truths(%x: tensor<2xi1>, %y: tensor<2xi1>) -> tensor<2xi1> {
  %0 = mhlo.add %x, %y : tensor<2xi1>
  return %0 : tensor<2xi1>
}

// A conversion to integers saturates.
// CHECK-LABEL: @saturates
// CHECK: %[[GREATEST:.*]] = mhlo.constant dense<127>
// CHECK: mhlo.select %{{.*}}, %[[GREATEST]],
func.func @saturates(%x: tensor<f32>) -> tensor<i8> {
  %0 = mhlo.convert %x : (tensor<f32>) -> tensor<i8>
  return %0 : tensor<i8>
}
