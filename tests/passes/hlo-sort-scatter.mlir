// tests/e2e checks the values that these lowerings compute.
// RUN: %opt %s --stepwell-lower-hlo-sort --stepwell-lower-hlo-scatter --verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK-LABEL: func @smallest_unsigned
// CHECK: arith.cmpi ult, %extracted{{.*}} : i8
// CHECK-NOT: mhlo
// CHECK: return
func.func @smallest_unsigned(%x: tensor<5xui8>) -> tensor<2xui8> {
  %0:2 = "mhlo.topk"(%x) <{k = 2, largest = false}>
      : (tensor<5xui8>) -> (tensor<2xui8>, tensor<2xi32>)
  return %0#0 : tensor<2xui8>
}

// -----

func.func @declined_sorts(%dynamic: tensor<?xi1>, %x: tensor<5xi1>) {
  // expected-warning @below {{mhlo.sort is not lowered: it needs tensors of static shape}}
  %0 = "mhlo.sort"(%dynamic) : (tensor<?xi1>) -> tensor<?xi1>
  // expected-warning @below {{mhlo.sort is not lowered: its dimension is out of range}}
  %1 = "mhlo.sort"(%x) <{dimension = 1}> : (tensor<5xi1>) -> tensor<5xi1>
  // expected-warning @below {{mhlo.sort is not lowered: it needs a comparator}}
  %2 = "mhlo.sort"(%x) : (tensor<5xi1>) -> tensor<5xi1>
  // expected-warning @below {{mhlo.sort is not lowered: its attribute descending is not supported}}
  %unknown = "mhlo.sort"(%x) <{descending}> : (tensor<5xi1>) -> tensor<5xi1>
  // expected-warning @below {{a k within its last dimension}}
  %3:2 = "mhlo.topk"(%x) <{k = 6}> : (tensor<5xi1>) -> (tensor<6xi1>, tensor<6xi32>)
  return
}

// -----

func.func @declined_scatters(%x: tensor<5xf32>, %i: tensor<2x1xi32>, %u: tensor<2xf32>) {
  // expected-warning @below {{scatter_dimension_numbers is missing or unreadable}}
  %0 = "mhlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #mhlo.scatter<novel = [0]>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    "mhlo.return"(%new) : (tensor<f32>) -> ()
  }) : (tensor<5xf32>, tensor<2x1xi32>, tensor<2xf32>) -> tensor<5xf32>
  // expected-warning @below {{scatter_dimension_numbers does not fit the shapes}}
  %1 = "mhlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #mhlo.scatter<
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [3], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    "mhlo.return"(%new) : (tensor<f32>) -> ()
  }) : (tensor<5xf32>, tensor<2x1xi32>, tensor<2xf32>) -> tensor<5xf32>
  return
}
