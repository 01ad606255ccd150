// RUN: stepwell-tf-opt stepwell-expand-fft %s | FileCheck %s

// CHECK: WARNING: mhlo.fft is not lowered: one of its lengths has a prime factor above
// CHECK-LABEL: @short
// CHECK-NOT: mhlo.fft
// CHECK: mhlo.dot
// CHECK: %[[RESULT:.*]] = mhlo.complex
// CHECK-NEXT: return %[[RESULT]] : tensor<3xcomplex<f32>>
func.func @short(%x: tensor<4xf32>) -> tensor<3xcomplex<f32>> {
  %0 = "mhlo.fft"(%x) {fft_length = dense<4> : tensor<1xi64>, fft_type = #mhlo<fft_type RFFT>}
      : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
  return %0 : tensor<3xcomplex<f32>>
}

// CHECK-LABEL: @prime
// CHECK-NEXT: mhlo.fft
!signal = tensor<65537xcomplex<f32>>
func.func @prime(%x: !signal) -> !signal {
  %0 = "mhlo.fft"(%x) {fft_length = dense<65537> : tensor<1xi64>, fft_type = #mhlo<fft_type FFT>}
      : (!signal) -> !signal
  return %0 : !signal
}
