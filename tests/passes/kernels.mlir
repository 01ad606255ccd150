// RUN: %opt %s --stepwell-choose-cpu=cpu=haswell --linalg-generalize-named-ops \
// RUN:   --stepwell-fold-weights --stepwell-sink-transposes --stepwell-fuse-elementwise \
// RUN:   --stepwell-pack-weights --stepwell-outline-kernels --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %opt %t --stepwell-vectorize-kernels | FileCheck %s --check-prefix=VECTOR

// Two layers that differ only in their weights call one function, and their transpositions cancel.
// CHECK-LABEL: func @main
// CHECK:      %[[FIRST:.*]] = call @matmul_1(%arg0,
// CHECK:      %[[SECOND:.*]] = call @matmul_1(%arg1,
// CHECK-NEXT: return %[[FIRST]], %[[SECOND]]
// CHECK:      func private @matmul_1(%arg0: tensor<12x2xf32>, %arg1: tensor<2x2x16xf32>)
// CHECK:      d1 floordiv 16, d2, d1 mod 16
// CHECK:      math.absf
// CHECK-NOT:  func private

// AVX2's sixteen registers hold six rows of two vectors.
// VECTOR:       func private @matmul_1({{.*}}: index, {{.*}}: index)
// VECTOR-COUNT-12: vector.store {{.*}} vector<8xf32>
// VECTOR-NOT:   vector.store
!input = tensor<12x2xf32>
!weights = tensor<2x32xf32>
!rows = tensor<12x32xf32>
!columns = tensor<32x12xf32>
func.func @main(%x1: !input, %x2: !input) -> (!rows, !rows) {
  %zero = arith.constant dense<0.0> : !rows
  %rows = tensor.empty() : !rows
  %columns = tensor.empty() : !columns
  %w1 = arith.constant dense<
    [[0., 1., 2., 3., 4., 5., 6., 0., 1., 2., 3., 4., 5., 6., 0., 1., 2., 3., 4., 5., 6., 0., 1., 2., 3., 4., 5., 6., 0., 1., 2., 3.],
    [1., 2., 3., 4., 5., 6., 0., 1., 2., 3., 4., 5., 6., 0., 1., 2., 3., 4., 5., 6., 0., 1., 2., 3., 4., 5., 6., 0., 1., 2., 3., 4.]]> : !weights
  %sum1 = linalg.matmul ins(%x1, %w1 : !input, !weights) outs(%zero : !rows) -> !rows
  %turned1 = linalg.transpose ins(%sum1 : !rows) outs(%columns : !columns) permutation = [1, 0]
  %size1 = linalg.abs ins(%turned1 : !columns) outs(%columns : !columns) -> !columns
  %y1 = linalg.transpose ins(%size1 : !columns) outs(%rows : !rows) permutation = [1, 0]
  %w2 = arith.constant dense<
    [[0., 3., 6., 2., 5., 1., 4., 0., 3., 6., 2., 5., 1., 4., 0., 3., 6., 2., 5., 1., 4., 0., 3., 6., 2., 5., 1., 4., 0., 3., 6., 2.],
    [1., 4., 0., 3., 6., 2., 5., 1., 4., 0., 3., 6., 2., 5., 1., 4., 0., 3., 6., 2., 5., 1., 4., 0., 3., 6., 2., 5., 1., 4., 0., 3.]]> : !weights
  %sum2 = linalg.matmul ins(%x2, %w2 : !input, !weights) outs(%zero : !rows) -> !rows
  %turned2 = linalg.transpose ins(%sum2 : !rows) outs(%columns : !columns) permutation = [1, 0]
  %size2 = linalg.abs ins(%turned2 : !columns) outs(%columns : !columns) -> !columns
  %y2 = linalg.transpose ins(%size2 : !columns) outs(%rows : !rows) permutation = [1, 0]
  return %y1, %y2 : !rows, !rows
}
