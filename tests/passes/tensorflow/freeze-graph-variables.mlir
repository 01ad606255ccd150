// RUN: not stepwell-tf-opt stepwell-freeze-graph-variables %s | FileCheck %s

// CHECK-LABEL: @only_read
// CHECK-NEXT: %[[VALUE:.*]] = "tf.Const"() {{.*}}dense<5>
// CHECK-NEXT: return %[[VALUE]]
!handle = tensor<!tf_type.resource<tensor<i32>>>
func.func @only_read() -> tensor<i32> {
  %v = "tf.VarHandleOp"() {container = "", shared_name = "v",
                           stepwell.initial = dense<5> : tensor<i32>} : () -> !handle
  %0 = "tf.ReadVariableOp"(%v) : (!handle) -> tensor<i32>
  return %0 : tensor<i32>
}

// -----

// CHECK: ERROR: 'tf.VarHandleOp' op is written, or passed to a function
!handle = tensor<!tf_type.resource<tensor<i32>>>
func.func @written(%x: tensor<i32>) {
  %v = "tf.VarHandleOp"() {container = "", shared_name = "v",
                           stepwell.initial = dense<5> : tensor<i32>} : () -> !handle
  "tf.AssignVariableOp"(%v, %x) : (!handle, tensor<i32>) -> ()
  return
}
