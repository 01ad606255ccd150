// RUN: stepwell-tf-opt 'stepwell-pin-shapes{inputs=x=3},stepwell-refine-shapes' %s | FileCheck %s

// CHECK: @main(%arg0: tensor<3xf32> {{.*}}) -> tensor<3xf32>
// CHECK-NEXT: stablehlo.sine %arg0 : tensor<3xf32>
func.func @main(%x: tensor<?xf32> {stepwell.name = "x"}) -> tensor<?xf32> {
  %0 = stablehlo.sine %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}
