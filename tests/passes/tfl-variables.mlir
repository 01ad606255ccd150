// RUN: %opt %s --stepwell-hoist-tfl-variables | FileCheck %s

// CHECK: @main(%arg0: tensor<i32> {stepwell.initial = dense<5> : tensor<i32>, stepwell.name = "v"})
// CHECK-SAME: -> (tensor<i32> {stepwell.name = "v"})
// CHECK: %[[NEXT:.*]] = "tfl.neg"(%arg0)
// CHECK-NEXT: return %[[NEXT]]
// CHECK-NOT: @start
!handle = tensor<!tf_type.resource>
func.func @main() {
  "tfl.call_once"() {session_init_function = "start"} : () -> ()
  %v = "tfl.var_handle"() {shared_name = "v"} : () -> !handle
  %0 = "tfl.read_variable"(%v) : (!handle) -> tensor<i32>
  %1 = "tfl.neg"(%0) : (tensor<i32>) -> tensor<i32>
  "tfl.assign_variable"(%v, %1) : (!handle, tensor<i32>) -> ()
  return
}
func.func private @start() {
  %v = "tfl.var_handle"() {shared_name = "v"} : () -> !handle
  %five = arith.constant dense<5> : tensor<i32>
  "tfl.assign_variable"(%v, %five) : (!handle, tensor<i32>) -> ()
  return
}
