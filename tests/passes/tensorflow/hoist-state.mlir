// RUN: stepwell-tf-opt stepwell-hoist-state %s | FileCheck %s

// CHECK: @main(
// CHECK-SAME: %arg1: tensor<f32> {stepwell.initial = dense<5.{{0+}}e+00> : tensor<f32>, stepwell.name = "sum"}
// CHECK-SAME: -> (tensor<f32> {stepwell.name = "sum"})
// CHECK-NEXT: %[[NEXT:.*]] = "tf.AddV2"(%arg1, %arg0)
// CHECK-NEXT: return %[[NEXT]] :
!handle = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%x: tensor<f32>) {
  %v = "tf.VarHandleOp"() {container = "", shared_name = "sum",
                           stepwell.initial = dense<5.0> : tensor<f32>} : () -> !handle
  %same = "tf.VarHandleOp"() {container = "", shared_name = "sum"} : () -> !handle
  %0 = "tf.ReadVariableOp"(%same) : (!handle) -> tensor<f32>
  %1 = "tf.AddV2"(%0, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%v, %1) : (!handle, tensor<f32>) -> ()
  return
}
