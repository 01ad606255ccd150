// RUN: %opt %s --stepwell-choose-cpu=cpu=haswell --linalg-generalize-named-ops -o %t
// RUN: %opt %t --stepwell-winograd | FileCheck %s
// RUN: %opt %t --stepwell-winograd=megabytes=0 | FileCheck %s --check-prefix=KEPT

// The filter is evaluated at 6 x 6 points, unless the weights may not grow.
// CHECK-NOT: tensor<3x3x64x64xf32>
// CHECK: arith.constant {{.*}} : tensor<{{36|6x6}}x64x64xf32>
// KEPT: arith.constant {{.*}} : tensor<3x3x64x64xf32>
!out = tensor<1x32x32x64xf32>
func.func @main(%x: tensor<1x34x34x64xf32>) -> !out {
  %filter = arith.constant dense<0.5> : tensor<3x3x64x64xf32>
  %zeros = arith.constant dense<0.0> : !out
  %0 = linalg.conv_2d_nhwc_hwcf ins(%x, %filter : tensor<1x34x34x64xf32>, tensor<3x3x64x64xf32>)
      outs(%zeros : !out) -> !out
  return %0 : !out
}
