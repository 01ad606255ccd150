// RUN: stepwell-tf-opt stepwell-uint8-as-int8 %s | FileCheck %s

// CHECK: REMARK: As in Glow
// CHECK: @main(%arg0: tensor<2x!quant.uniform<i8:f32, 5.{{0+}}e-01:-118>>) -> tensor<2x!quant.uniform<i8:f32, 5.{{0+}}e-01:-118>>
// CHECK-NEXT: %[[IN:.*]] = "tfl.quantize"(%arg0) {{.*}} -> tensor<2x!quant.uniform<u8:f32, 5.{{0+}}e-01:10>>
// CHECK-NEXT: %[[RELU:.*]] = "tfl.relu"(%[[IN]])
// CHECK-NEXT: "tfl.quantize"(%[[RELU]])
!bytes = tensor<2x!quant.uniform<u8:f32, 0.5:10>>
func.func @main(%x: !bytes) -> !bytes {
  %0 = "tfl.relu"(%x) : (!bytes) -> !bytes
  return %0 : !bytes
}
