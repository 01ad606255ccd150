// RUN: stepwell-tf-opt stepwell-seed-rng %s | FileCheck %s --implicit-check-not='mhlo.rng"'

// CHECK: @main(
// CHECK-SAME: %arg2: tensor<i64> {stepwell.initial = dense<0> : tensor<i64>, stepwell.name = "stepwell.seed"}
// CHECK-SAME: -> (tensor<4xf32>, tensor<i64> {stepwell.name = "stepwell.seed"})
// CHECK: %[[NEXT:.*]] = mhlo.add %arg2,
// CHECK-NEXT: return %{{.*}}, %[[NEXT]]
func.func @main(%low: tensor<f32>, %high: tensor<f32>) -> tensor<4xf32> {
  %shape = mhlo.constant dense<4> : tensor<1xi64>
  %0 = "mhlo.rng"(%low, %high, %shape) {rng_distribution = #mhlo.rng_distribution<UNIFORM>}
      : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
