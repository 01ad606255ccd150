// RUN: stepwell-tf-opt stepwell-keep-checks %s | FileCheck %s

// CHECK: %[[ALL:.*]] = "tf.All"
// CHECK-NEXT: custom_call @stepwell.check(%[[ALL]]) {{.*}}"positive: assertion failed: [too small]"
// CHECK-NOT: tf.Assert
func.func @main(%holds: tensor<i1>) {
  %text = "tf.Const"() {value = dense<"too small"> : tensor<!tf_type.string>}
      : () -> tensor<!tf_type.string>
  "tf.Assert"(%holds, %text) : (tensor<i1>, tensor<!tf_type.string>) -> () loc("positive")
  return
}
