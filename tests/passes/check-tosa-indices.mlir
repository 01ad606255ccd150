// RUN: %opt %s --stepwell-check-tosa-indices --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @from_data
// CHECK: cf.assert %{{.*}}, "tosa.gather has an index that is not between 0 and 4"
// CHECK-NEXT: tosa.gather
func.func @from_data(%x: tensor<1x5x2xf32>, %at: tensor<1x3xi32>) -> tensor<1x3x2xf32> {
  %0 = tosa.gather %x, %at : (tensor<1x5x2xf32>, tensor<1x3xi32>) -> tensor<1x3x2xf32>
  return %0 : tensor<1x3x2xf32>
}

// -----

func.func @never_in_range(%x: tensor<1x5x2xf32>) -> tensor<1x3x2xf32> {
  %at = arith.constant dense<[[0, 5, 1]]> : tensor<1x3xi32>
  // expected-warning @below {{tosa.gather is not lowered: it has an index that is not between 0 and 4}}
  %0 = tosa.gather %x, %at : (tensor<1x5x2xf32>, tensor<1x3xi32>) -> tensor<1x3x2xf32>
  return %0 : tensor<1x3x2xf32>
}
