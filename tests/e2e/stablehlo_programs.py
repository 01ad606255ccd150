"""StableHLO text for the tests of exports."""

import numpy as np
from programs import tensor

ELEMENTS = {"float32": "f32", "complex64": "complex<f32>"} | {
    f"uint{bits}": f"ui{bits}" for bits in (8, 16, 32, 64)
}


def type_of(array):
    return tensor(array.shape, ELEMENTS[array.dtype.name])


# In the form that jax.export gives a function of f32[b, 3]: main checks b and passes it on.
POLYMORPHIC = """module attributes {jax.uses_shape_polymorphism = true} {
  func.func public @main(%x: tensor<?x3xf32>) -> tensor<?xf32> {
    %b = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x3xf32>) -> tensor<i32>
    %two = stablehlo.constant dense<2> : tensor<i32>
    %ok = stablehlo.compare GE, %b, %two, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.custom_call @shape_assertion(%ok, %b) {api_version = 2 : i32, has_side_effect = true,
        error_message = "b must be at least 2, not {0}"} : (tensor<i1>, tensor<i32>) -> ()
    %r = call @wrapped(%b, %x) : (tensor<i32>, tensor<?x3xf32>) -> tensor<?xf32>
    return %r : tensor<?xf32>
  }
  func.func private @wrapped(%b: tensor<i32> {jax.global_constant = "b"}, %x: tensor<?x3xf32>)
      -> tensor<?xf32> {
    %three = stablehlo.constant dense<3> : tensor<i32>
    %count = stablehlo.multiply %b, %three : tensor<i32>
    %shape = stablehlo.reshape %count : (tensor<i32>) -> tensor<1xi32>
    %flat = stablehlo.dynamic_reshape %x, %shape : (tensor<?x3xf32>, tensor<1xi32>) -> tensor<?xf32>
    %ramp = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
    %r = stablehlo.add %flat, %ramp : tensor<?xf32>
    return %r : tensor<?xf32>
  }
}"""


def polymorphic_answer(x):
    return x.ravel() + np.arange(x.size, dtype="f4")
