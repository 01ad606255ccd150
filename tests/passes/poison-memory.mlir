// RUN: %opt %s --stepwell-poison-memory | FileCheck %s
// RUN: not %opt %s --stepwell-translate-to-llvm-ir 2>&1 | FileCheck %s --check-prefix=EARLY

llvm.func @malloc(i64) -> !llvm.ptr

// CHECK-LABEL: @main
// CHECK: %[[BUFFER:.*]] = memref.alloc
// CHECK-NEXT: call @poison_buffer(%[[BUFFER]])
// CHECK: %[[RAW:.*]] = llvm.call @malloc(%arg0)
// CHECK-NEXT: llvm.call @stepwell_poison(%[[RAW]], %arg0)
// CHECK-LABEL: func.func private @poison_buffer
// CHECK: llvm.mlir.constant(24 : i64)
// EARLY: 'func.func' is not of the llvm dialect
func.func @main(%size: i64) -> (memref<2x3xf32>, !llvm.ptr) {
  %buffer = memref.alloc() : memref<2x3xf32>
  %raw = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  return %buffer, %raw : memref<2x3xf32>, !llvm.ptr
}
