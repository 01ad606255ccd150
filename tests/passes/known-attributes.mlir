// An attribute that a lowering has not declared keeps its op from being lowered.
// RUN: %opt %s --verify-diagnostics \
// RUN:   --stepwell-lower-caffe2-to-onnx --stepwell-lower-onnx-layers \
// RUN:   --stepwell-lower-onnx-elementwise --stepwell-lower-tfl-layers \
// RUN:   --stepwell-lower-tfl-elementwise -o /dev/null

!row = tensor<1x2xf32>
func.func @tflite(%x: !row) {
  // expected-warning @below {{tfl.abs is not lowered: its attribute fused_activation_function is not supported}}
  %0 = "tfl.abs"(%x) <{fused_activation_function = "RELU6"}> : (!row) -> !row
  // expected-warning @below {{fused_activation_function is supported only at its default, NONE}}
  %1 = "tfl.l2_normalization"(%x) <{fused_activation_function = "RELU"}> : (!row) -> !row
  %2 = "tfl.l2_normalization"(%x) <{fused_activation_function = "NONE"}> : (!row) -> !row
  %3 = "tfl.abs"(%x) {tac.device = "CPU"} : (!row) -> !row
  return
}

// -----

!row = tensor<1x2xf32>
!two = tensor<2xf32>
module attributes {onnx.opset = 7} {
  func.func @onnx(%x: !row, %p: !two) -> (!row, !row, !row) {
    // expected-warning @below {{onnx.Relu is not lowered: its attribute alpha is not supported}}
    %0 = "onnx.Relu"(%x) {alpha = 0.1 : f32} : (!row) -> !row
    // expected-warning @below {{its attribute spatial is supported only at its default, 1}}
    %1 = "onnx.BatchNormalization"(%x, %p, %p, %p, %p) {spatial = 0}
        : (!row, !two, !two, !two, !two) -> !row
    %2 = "onnx.BatchNormalization"(%x, %p, %p, %p, %p) {spatial = 1}
        : (!row, !two, !two, !two, !two) -> !row
    return %0, %1, %2 : !row, !row, !row
  }
}

// -----

!image = tensor<1x1x2x2xf32>
func.func @caffe2(%x: !image, %w: tensor<1x1x1x1xf32>) -> (!image, !image, !image) {
  // expected-warning @below {{caffe2.Relu is not lowered: its attribute negative_slope is not supported}}
  %0 = "caffe2.Relu"(%x) {negative_slope = 0.1 : f32} : (!image) -> !image
  // expected-warning @below {{its activation Tanh is not supported}}
  %1 = "caffe2.Conv"(%x, %w) {activation = "Tanh"} : (!image, tensor<1x1x1x1xf32>) -> !image
  %2 = "caffe2.Relu"(%x) {cudnn_exhaustive_search = 1, order = "NCHW"} : (!image) -> !image
  return %0, %1, %2 : !image, !image, !image
}
