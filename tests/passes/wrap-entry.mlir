// RUN: %opt %s '--stepwell-wrap-entry=inputs=x=tensor<4xf32>,k=tensor<f32> outputs=y=tensor<f32> in-place=x=0' \
// RUN:   --stepwell-translate-to-llvm-ir | FileCheck %s
// RUN: not %opt %s '--stepwell-wrap-entry=inputs=x=tensor<4x4xf32>,k=tensor<f32>' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISFIT

// CHECK: stepwell.bundle = {{.*}}entry = "stepwell_call"
// CHECK-SAME: outputs = [{name = "y", offset = 128 {{.*}}}, {name = "x", offset = 0
// CHECK: llvm.func @stepwell_call(%{{.*}}: !llvm.ptr, %{{.*}}: !llvm.ptr, %{{.*}}: !llvm.ptr) -> i32
// CHECK: %[[Y:.*]] = llvm.call @main({{.*}}) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, f32) -> f32
// CHECK: llvm.store %[[Y]]
// MISFIT: no stock calling convention makes of these inputs and outputs
llvm.func @main(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64,
                %k: f32) -> f32 {
  llvm.store %k, %aligned : f32, !llvm.ptr
  llvm.return %k : f32
}
