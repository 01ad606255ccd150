// RUN: %opt %s --stepwell-infer-caffe2-shapes | FileCheck %s

// Shapes pass through an op that cannot be lowered, and follow from constants that others compute.
// CHECK: -> tensor<2x3xf32> {
// CHECK-NEXT: "caffe2.Dropout"{{.*}} -> tensor<6xf32>
// CHECK-NEXT: "caffe2.Shape"{{.*}} -> tensor<2xi64>
// CHECK-NEXT: "caffe2.Reshape"{{.*}} -> tensor<2x3xf32>
!any = tensor<*xf32>
func.func @main(%x: tensor<6xf32>, %like: tensor<2x3xf32>) -> !any {
  %0 = "caffe2.Dropout"(%x) {is_test = 0} : (tensor<6xf32>) -> !any
  %1 = "caffe2.Shape"(%like) : (tensor<2x3xf32>) -> !any
  %2 = "caffe2.Reshape"(%0, %1) : (!any, !any) -> !any
  return %2 : !any
}
