// RUN: stepwell-tf-opt 'func.func(stepwell-size-lists)' %s | FileCheck %s

// A list without a greatest size gets the number of its pushes.
// CHECK: %[[SIZE:.*]] = "tf.Const"() {{.*}}dense<2> : tensor<i32>
// CHECK-NEXT: "tf.EmptyTensorList"(%arg0, %[[SIZE]])
!list = tensor<!tf_type.variant<tensor<f32>>>
func.func @main(%shape: tensor<0xi32>, %x: tensor<f32>) -> tensor<2xf32> {
  %any = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.EmptyTensorList"(%shape, %any) : (tensor<0xi32>, tensor<i32>) -> !list
  %1 = "tf.TensorListPushBack"(%0, %x) : (!list, tensor<f32>) -> !list
  %2 = "tf.TensorListPushBack"(%1, %x) : (!list, tensor<f32>) -> !list
  %3 = "tf.TensorListStack"(%2, %shape) : (!list, tensor<0xi32>) -> tensor<2xf32>
  return %3 : tensor<2xf32>
}
