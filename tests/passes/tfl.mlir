// Shapes that do not fit, as a model gets them from inputs of other sizes than it was made for.
// RUN: %opt %s --verify-diagnostics --stepwell-lower-tfl-layers --stepwell-lower-tfl-elementwise \
// RUN:   --stepwell-lower-tfl-shape-ops -o /dev/null

!any = tensor<*xf32>
func.func @shape_ops(%a: tensor<2x3xf32>, %b: tensor<1x3xf32>, %image: tensor<1x5x4x2xf32>,
                     %at: tensor<2xi32>) {
  // expected-warning @below {{the shapes [2, 3] and [1, 3] do not join along axis 1}}
  %0 = "tfl.concatenation"(%a, %b) <{axis = 1 : i32}> : (tensor<2x3xf32>, tensor<1x3xf32>) -> !any
  // expected-warning @below {{a tensor of rank 2 has no axis 2}}
  %1 = "tfl.gather"(%a, %at) <{axis = 2 : i32}> : (tensor<2x3xf32>, tensor<2xi32>) -> !any
  // expected-warning @below {{the shape [2, 3] cannot become [3]}}
  %2 = "tfl.squeeze"(%a) <{squeeze_dims = [0]}> : (tensor<2x3xf32>) -> !any
  // expected-warning @below {{the shape [1, 5, 4, 2] cannot become}}
  %3 = "tfl.space_to_depth"(%image) <{block_size = 2 : i32}> : (tensor<1x5x4x2xf32>) -> !any
  %size = arith.constant dense<[3, 1]> : tensor<2xi32>
  // expected-warning @below {{it reaches beyond its input}}
  %4 = "tfl.slice"(%a, %at, %size) : (tensor<2x3xf32>, tensor<2xi32>, tensor<2xi32>) -> !any
  // expected-warning @below {{its update is larger than its input}}
  %5 = "tfl.dynamic_update_slice"(%b, %a, %at)
      : (tensor<1x3xf32>, tensor<2x3xf32>, tensor<2xi32>) -> !any
  // expected-warning @below {{tfl.maximum is not lowered: it lacks operand 1}}
  %lone = "tfl.maximum"(%a) : (tensor<2x3xf32>) -> !any
  %five = arith.constant dense<5.0> : tensor<f32>
  %one = arith.constant dense<1.0> : tensor<f32>
  // expected-warning @below {{its step does not lead to its limit}}
  %6 = "tfl.range"(%five, %one, %one) : (tensor<f32>, tensor<f32>, tensor<f32>) -> !any
  return
}

func.func @layers(%a: tensor<2x3xf32>, %w: tensor<5x4xf32>, %image: tensor<1x5x4x3xf32>,
                  %filter: tensor<4x1x1x2xf32>) {
  // expected-warning @below {{the shape [2, 3] cannot become [1, 4]}}
  %0 = "tfl.fully_connected"(%a, %w) : (tensor<2x3xf32>, tensor<5x4xf32>) -> !any
  // expected-warning @below {{it multiplies 3 columns with 5 rows}}
  %1 = "tfl.batch_matmul"(%a, %w) : (tensor<2x3xf32>, tensor<5x4xf32>) -> !any
  // expected-warning @below {{the channels of its input and its filter do not fit}}
  %2 = "tfl.conv_2d"(%image, %filter) : (tensor<1x5x4x3xf32>, tensor<4x1x1x2xf32>) -> !any
  // expected-warning @below {{its window and its strides must be positive}}
  %3 = "tfl.max_pool_2d"(%image) <{padding = "SAME"}> : (tensor<1x5x4x3xf32>) -> !any
  // expected-warning @below {{the shapes [2, 3] and [5, 4] do not broadcast}}
  %4 = "tfl.add"(%a, %w) : (tensor<2x3xf32>, tensor<5x4xf32>) -> !any
  return
}
