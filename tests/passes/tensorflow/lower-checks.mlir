// RUN: stepwell-tf-opt stepwell-lower-checks %s | FileCheck %s

// CHECK: WARNING: mhlo.custom_call is not lowered: a check needs one tensor<i1>
// CHECK: %[[HOLDS:.*]] = tensor.extract %arg0[]
// CHECK-NEXT: cf.assert %[[HOLDS]], "too small"
// CHECK-NEXT: custom_call @stepwell.check(%arg1)
func.func @main(%holds: tensor<i1>, %many: tensor<2xi1>) {
  mhlo.custom_call @stepwell.check(%holds) {backend_config = "too small"} : (tensor<i1>) -> ()
  mhlo.custom_call @stepwell.check(%many) : (tensor<2xi1>) -> ()
  return
}
