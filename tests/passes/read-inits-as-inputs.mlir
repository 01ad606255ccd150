// RUN: %opt %s --stepwell-read-inits-as-inputs | FileCheck %s

// CHECK: %[[EMPTY:.*]] = tensor.empty()
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<4xf32>) outs(%[[EMPTY]] :
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%x : tensor<4xf32>) {
  ^bb0(%old: f32):
    %new = arith.negf %old : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
