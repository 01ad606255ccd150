// RUN: %opt %s --linalg-generalize-named-ops --stepwell-fuse-elementwise --stepwell-fold-scales \
// RUN:   | FileCheck %s

!row = tensor<1x2xf32>
!square = tensor<2x2xf32>

// A factor and a divisor become one factor. The mean stays in front of it, where it cannot cancel.
// CHECK-LABEL: func @normalization
// CHECK:      arith.constant dense<{{..}}1.500000e+00, 1.250000e+00]]>
// CHECK:      arith.subf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: linalg.yield
func.func @normalization(%x: !row, %w: !square, %zero: !row) -> !row {
  %mean = arith.constant dense<[[1.0e6, 2.0e6]]> : !row
  %gain = arith.constant dense<[[3.0, 5.0]]> : !row
  %deviation = arith.constant dense<[[2.0, 4.0]]> : !row
  %empty = tensor.empty() : !row
  %sum = linalg.matmul ins(%x, %w : !row, !square) outs(%zero : !row) -> !row
  %centred = linalg.sub ins(%sum, %mean : !row, !row) outs(%empty : !row) -> !row
  %scaled = linalg.mul ins(%centred, %gain : !row, !row) outs(%empty : !row) -> !row
  %y = linalg.div ins(%scaled, %deviation : !row, !row) outs(%empty : !row) -> !row
  return %y : !row
}

// Before a floor, a last digit can cost a whole number.
// CHECK-LABEL: func @rounded
// CHECK:      arith.divf
// CHECK-NEXT: math.floor
func.func @rounded(%x: !row, %w: !square, %zero: !row) -> !row {
  %gain = arith.constant dense<[[3.0, 5.0]]> : !row
  %step = arith.constant dense<[[49.0, 7.0]]> : !row
  %empty = tensor.empty() : !row
  %sum = linalg.matmul ins(%x, %w : !row, !square) outs(%zero : !row) -> !row
  %scaled = linalg.mul ins(%sum, %gain : !row, !row) outs(%empty : !row) -> !row
  %steps = linalg.div ins(%scaled, %step : !row, !row) outs(%empty : !row) -> !row
  %y = linalg.floor ins(%steps : !row) outs(%empty : !row) -> !row
  return %y : !row
}
