// RUN: stepwell-tf-opt 'stepwell-pin-shapes{inputs=x=2x3}' %s | FileCheck %s
// RUN: not stepwell-tf-opt 'stepwell-pin-shapes{inputs=x=2x4}' %s | FileCheck %s --check-prefix=BAD

// TensorFlow's ops take the new type. Other users keep the old one, behind a cast.
// CHECK: @main(%arg0: tensor<2x3xf32>
// CHECK: %[[OLD:.*]] = tensor.cast %arg0 : tensor<2x3xf32> to tensor<?x3xf32>
// CHECK: "tf.Abs"(%arg0)
// CHECK: stablehlo.negate %[[OLD]]
// BAD: ERROR: input 'x' is a {{.*}}, which cannot have the shape 2x4
!any = tensor<?x3xf32>
func.func @main(%x: !any {stepwell.name = "x"}) -> (!any, !any) {
  %0 = "tf.Abs"(%x) : (!any) -> !any
  %1 = stablehlo.negate %x : !any
  return %0, %1 : !any, !any
}
