// RUN: %opt %s --stepwell-plan-bundle --convert-scf-to-cf --convert-to-llvm --stepwell-mark-layers \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: not %opt %s --stepwell-mark-layers 2>&1 | FileCheck %s --check-prefix=EARLY

// CHECK: llvm.call @stepwell{{.*}}() : () -> () loc("fill")
// CHECK-NEXT: llvm.br
// EARLY: error: layers can be marked only in the llvm dialect
func.func @main(%out: memref<4xindex> {bufferize.result}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %i, %out[%i] : memref<4xindex>
  } loc("fill")
  return
}
