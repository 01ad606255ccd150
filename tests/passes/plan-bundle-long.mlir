// RUN: %opt %s --stepwell-plan-bundle=most-loops=1 | FileCheck %s

// A loop takes its regions and the numbers that it needs. One with an assertion stays.
// CHECK:      func @main(%{{.*}}, %[[MUTABLE:arg1]]: memref
// CHECK:      %[[FACTOR:.*]] = memref.load
// CHECK:      call @loops_1({{.*}}%[[FACTOR]]
// CHECK:      call @loops_2(%[[MUTABLE]])
// CHECK:      affine.for
// CHECK:        cf.assert
// CHECK:      func private @loops_2(%arg0: memref<192xi8> {llvm.align = 64 : i64, llvm.noalias})
// CHECK:        memref.view %arg0
// CHECK:        affine.for
func.func @main(%x: memref<4xf32>, %factor: f32, %ok: i1) {
  affine.for %i = 0 to 4 {
    affine.store %factor, %x[%i] : memref<4xf32>
  }
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 2 {
    affine.store %zero, %x[%i] : memref<4xf32>
  }
  affine.for %i = 0 to 2 {
    cf.assert %ok, "it must hold"
  }
  return
}
