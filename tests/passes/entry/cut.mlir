// RUN: stepwell-tf-opt 'stepwell-cut{after=a up-to=b drop-outputs=y}' %s | FileCheck %s
// RUN: not stepwell-tf-opt 'stepwell-cut{after=d}' %s | FileCheck %s --check-prefix=BAD

// CHECK: @main(%arg0: tensor<f32> {stepwell.name = "a"}) -> (tensor<f32> {stepwell.name = "b"})
// CHECK-NEXT: %[[B:.*]] = "tf.Exp"(%arg0)
// CHECK-NEXT: return %[[B]] :
// BAD: ERROR: the entry function has no layer 'd'
func.func @main(%x: tensor<f32>) -> (tensor<f32> {stepwell.name = "y"}) {
  %0 = "tf.Abs"(%x) : (tensor<f32>) -> tensor<f32> loc("a")
  %1 = "tf.Exp"(%0) : (tensor<f32>) -> tensor<f32> loc("b")
  %2 = "tf.Neg"(%1) : (tensor<f32>) -> tensor<f32> loc("c")
  return %2 : tensor<f32>
}
