// Each row of each format's table is a pattern with a name, which an action handler can hear.
// RUN: %opt %s --stepwell-lower-caffe2-to-onnx --stepwell-lower-onnx-elementwise \
// RUN:   --stepwell-lower-tfl-elementwise --stepwell-lower-hlo-sort --verify-diagnostics \
// RUN:   --log-actions-to=- -o /dev/null | FileCheck %s

// CHECK: begins {{.*}}apply-pattern pattern: Lower<caffe2.Relu>
// CHECK: begins {{.*}}apply-pattern pattern: Lower<onnx.Relu>
// CHECK: begins {{.*}}apply-pattern pattern: Lower<tfl.abs>
// CHECK: begins {{.*}}apply-pattern pattern: Lower<mhlo.sort>
!row = tensor<2xf32>
func.func @main(%x: !row) -> !row {
  %0 = "caffe2.Relu"(%x) : (!row) -> !row
  %1 = "tfl.abs"(%0) : (!row) -> !row
  // expected-warning @below {{mhlo.sort is not lowered: it needs a comparator}}
  %2 = "mhlo.sort"(%1) : (!row) -> !row
  return %2 : !row
}
