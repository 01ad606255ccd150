// RUN: stepwell-tf-opt stepwell-expand-with-xla %s | FileCheck %s

// CHECK: WARNING: mhlo.cholesky is not lowered: XLA expands it only with static shapes
// CHECK-LABEL: @static
// CHECK-NOT: mhlo.cholesky
// CHECK: mhlo.sqrt
// CHECK-NOT: mhlo.cholesky
func.func @static(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = "mhlo.cholesky"(%x) {lower = true} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @dynamic
// CHECK-NEXT: mhlo.cholesky
func.func @dynamic(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = "mhlo.cholesky"(%x) {lower = true} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
