// RUN: %opt %s --stepwell-lower-tfl-types | FileCheck %s

// CHECK-LABEL: @lowered
// CHECK-SAME: (%arg0: tensor<2xi8> {stepwell.type = tensor<2xui8>})
!bytes = tensor<2x!quant.uniform<u8:f32, 0.5:10>>
func.func @lowered(%x: !bytes) -> !bytes {
  return %x : !bytes
}

// -----

// An operator that is left keeps its scales.
// CHECK-LABEL: @left
// CHECK-SAME: (%arg0: tensor<2x!quant.uniform<u8
!bytes = tensor<2x!quant.uniform<u8:f32, 0.5:10>>
func.func @left(%x: !bytes) -> !bytes {
  %0 = "tfl.relu"(%x) : (!bytes) -> !bytes
  return %0 : !bytes
}
