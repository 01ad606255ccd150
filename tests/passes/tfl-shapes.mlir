// RUN: %opt %s --stepwell-infer-tfl-shapes | FileCheck %s

// CHECK: -> tensor<2x3xf32> {
// CHECK-NEXT: %[[SHAPE:.*]] = arith.constant dense<[2, 3]>
// CHECK-NEXT: "tfl.reshape"(%arg0, %[[SHAPE]]) {{.*}} -> tensor<2x3xf32>
func.func @main(%x: tensor<6xf32>, %like: tensor<2x3xf32>) -> tensor<?x?xf32> {
  %0 = "tfl.shape"(%like) : (tensor<2x3xf32>) -> tensor<2xi32>
  %1 = "tfl.reshape"(%x, %0) : (tensor<6xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}
