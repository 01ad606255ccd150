// RUN: not stepwell-tf-opt stepwell-check-tflite-ops %s | FileCheck %s --check-prefixes=FLEX,CUSTOM
// RUN: not stepwell-tf-opt 'stepwell-check-tflite-ops{flex=true}' %s \
// RUN:   | FileCheck %s --check-prefix=CUSTOM --implicit-check-not=Flex
// RUN: stepwell-tf-opt 'stepwell-check-tflite-ops{flex=true custom=true}' %s

// FLEX: ERROR: 'tf.Erf' needs the Flex delegate
// CUSTOM: ERROR: 'tf.MyOwn' needs a custom kernel
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Erf"(%x) : (tensor<f32>) -> tensor<f32>
  %1 = "tf.MyOwn"(%0) : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
