// RUN: %opt %s --stepwell-hoist-tfl-variables --verify-diagnostics | FileCheck %s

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

// -----

!handle = tensor<!tf_type.resource>
func.func @main(%go: tensor<i1>) {
  %v = "tfl.var_handle"() {shared_name = "v"} : () -> !handle
  "tfl.assign_variable"(%v, %go) : (!handle, tensor<i1>) -> ()
  %0 = "tfl.while"(%go) ({
  ^bb0(%state: tensor<i1>):
    // expected-error @below {{the condition of a loop assigns the variable 'v'}}
    "tfl.assign_variable"(%v, %state) : (!handle, tensor<i1>) -> ()
    "tfl.yield"(%state) : (tensor<i1>) -> ()
  }, {
  ^bb0(%state: tensor<i1>):
    "tfl.yield"(%state) : (tensor<i1>) -> ()
  }) : (tensor<i1>) -> tensor<i1>
  return
}
