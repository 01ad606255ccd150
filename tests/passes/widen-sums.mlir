// RUN: %opt %s --stepwell-widen-sums | FileCheck %s

// Both factors are widened before they are multiplied, and the sum is rounded once.
// CHECK-LABEL: func @half_products
// CHECK:      arith.mulf {{.*}} : f32
// CHECK-NEXT: arith.addf {{.*}} : f32
// CHECK:      arith.truncf {{.*}} : f32 to bf16
func.func @half_products(%a: tensor<2x8xbf16>, %b: tensor<8x2xbf16>, %c: tensor<2x2xbf16>)
    -> tensor<2x2xbf16> {
  %sum = linalg.matmul ins(%a, %b : tensor<2x8xbf16>, tensor<8x2xbf16>)
      outs(%c : tensor<2x2xbf16>) -> tensor<2x2xbf16>
  return %sum : tensor<2x2xbf16>
}

// CHECK-LABEL: func @long_sum
// CHECK: arith.addf {{.*}} : f64
// CHECK: arith.truncf {{.*}} : f64 to f32
func.func @long_sum(%x: tensor<2000xf32>, %start: tensor<f32>) -> tensor<f32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<2000xf32>) outs(%start : tensor<f32>)
      dimensions = [0]
  return %sum : tensor<f32>
}

// CHECK-LABEL: func @long_complex_sum
// CHECK: complex.add {{.*}} : complex<f64>
func.func @long_complex_sum(%x: tensor<2000xcomplex<f32>>, %start: tensor<complex<f32>>)
    -> tensor<complex<f32>> {
  %sum = linalg.reduce { complex.add } ins(%x : tensor<2000xcomplex<f32>>)
      outs(%start : tensor<complex<f32>>) dimensions = [0]
  return %sum : tensor<complex<f32>>
}

// A layer of the usual size stays in f32, and a maximum cannot drift.
// CHECK-LABEL: func @left_alone
// CHECK-NOT: f64
func.func @left_alone(%a: tensor<2x4608xf32>, %b: tensor<4608x2xf32>, %c: tensor<2x2xf32>,
                      %start: tensor<2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>) {
  %sum = linalg.matmul ins(%a, %b : tensor<2x4608xf32>, tensor<4608x2xf32>)
      outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  %peak = linalg.reduce { arith.maximumf } ins(%a : tensor<2x4608xf32>)
      outs(%start : tensor<2xf32>) dimensions = [1]
  return %sum, %peak : tensor<2x2xf32>, tensor<2xf32>
}
