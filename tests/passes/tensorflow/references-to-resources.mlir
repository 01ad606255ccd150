// RUN: stepwell-tf-opt 'func.func(stepwell-references-to-resources)' %s | FileCheck %s

// What uses the writer's result reads the variable after the write.
// CHECK: %[[V:.*]] = "tf.VarHandleOp"() {{.*}}shared_name = "v"
// CHECK-NEXT: "tf.AssignVariableOp"(%[[V]], %arg0)
// CHECK-NEXT: %[[READ:.*]] = "tf.ReadVariableOp"(%[[V]])
// CHECK-NEXT: return %[[READ]]
!ref = tensor<2x!tf_type.f32ref>
func.func @main(%x: tensor<2xf32>) -> !ref {
  %v = "tf.VariableV2"() {container = "", shape = #tf_type.shape<2>, shared_name = "v"} : () -> !ref
  %0 = "tf.Assign"(%v, %x) : (!ref, tensor<2xf32>) -> !ref
  return %0 : !ref
}
