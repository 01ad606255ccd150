// RUN: stepwell-tf-opt 'stepwell-expose-values{values=2:2,3:1 arguments}' %s | FileCheck %s
// RUN: not stepwell-tf-opt 'stepwell-expose-values{values=1:2}' %s | FileCheck %s --check-prefix=BAD

// CHECK: -> (f32 {stepwell.name = "stepwell.value.0"}, memref<f32> {stepwell.name = "stepwell.value.1"},
// CHECK-SAME: memref<f32> {stepwell.name = "stepwell.argument.1"})
// CHECK: %[[Y:.*]] = arith.negf
// CHECK-NEXT: memref.store
// CHECK-NEXT: %[[COPY:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %arg1, %[[COPY]]
// CHECK: return %[[Y]], %[[COPY]], %arg1
// BAD: '1:2' is not an op in the entry's first block
func.func @main(%x: f32, %buffer: memref<f32>) {
  %y = arith.negf %x : f32
  memref.store %y, %buffer[] : memref<f32>
  memref.store %x, %buffer[] : memref<f32>
  return
}
