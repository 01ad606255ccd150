// RUN: stepwell-tf-opt stepwell-drop-sharding %s | FileCheck %s

// Manual partitioning changes values, so it stays.
// CHECK: REMARK: 2 sharding annotations are dropped
// CHECK: @main(%arg0: tensor<4xf32>) ->
// CHECK-NEXT: custom_call @Sharding(%arg0) {mhlo.sharding = "{manual}"}
// CHECK-NEXT: return
!row = tensor<4xf32>
func.func @main(%x: !row {mhlo.sharding = "{replicated}"}) -> !row {
  %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{devices=[2]0,1}"} : (!row) -> !row
  %1 = stablehlo.custom_call @Sharding(%0) {mhlo.sharding = "{manual}"} : (!row) -> !row
  return %1 : !row
}
