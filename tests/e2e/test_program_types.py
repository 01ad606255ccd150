"""Exported programs keep every element type and shape, and compute what NumPy computes."""

import math
import unittest

import ml_dtypes
import numpy as np
from programs import ProgramTest, constant, function

TYPES = {
    "i1": "?",
    **{f"i{8 * size}": f"i{size}" for size in (1, 2, 4, 8)},
    **{f"ui{8 * size}": f"u{size}" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": f"f{size}" for size in (2, 4, 8)},
    "complex<f32>": "c8",
    "complex<f64>": "c16",
}


class OpenResults(ProgramTest):
    def test_a_result_takes_its_shape_from_the_pinned_input(self):
        x, rows, half = self.floats(3, 4), "tensor<?x4xf32>", "tensor<?x2xf32>"
        sliced = f"""%zero = arith.constant 0 : index
            %sum = arith.addf %x, %x : {rows}
            %n = tensor.dim %sum, %zero : {rows}
            %y = tensor.extract_slice %sum[0, 1] [%n, 2] [1, 1] : {rows} to {half}"""
        for body, result, expected in [
            (f"%y = mhlo.multiply %x, %x : {rows}", rows, x * x),
            (f"%y = tosa.abs %x : ({rows}) -> {rows}", rows, abs(x)),
            (sliced, half, (x + x)[:, 1:3]),
        ]:
            with self.subTest(body):
                model = function({"x": rows}, {"y": result}, body)
                program = self.compile(model, "--input", "arg0=3x4")
                self.assert_outputs(self.execute(program, x), [expected])


class Types(ProgramTest):
    def test_every_element_type_survives_a_strided_slice(self):
        arguments, results, body, inputs = {}, {}, "", []
        for index, (element, dtype) in enumerate(TYPES.items()):
            whole, part = f"tensor<3x4x{element}>", f"tensor<2x2x{element}>"
            arguments[f"x{index}"], results[f"y{index}"] = whole, part
            body += f"%y{index} = tensor.extract_slice %x{index}[1, 0] [2, 2] [1, 2]"
            body += f" : {whole} to {part}\n"
            values = self.random.integers(-100, 100, (3, 4)) * self.random.integers(0, 2, (3, 4))
            inputs.append(values.astype(dtype) * (1 + 2j if "c" in dtype else True))
        outputs = self.execute(self.compile(function(arguments, results, body)), *inputs)
        self.assert_outputs(outputs, [x[1:, ::2] for x in inputs])

    def test_unsigned_values_compute_behind_casts(self):
        program = self.compile("""
          func.func @main(%x: tensor<3xui8>) -> tensor<3xui32> {
            %0 = builtin.unrealized_conversion_cast %x : tensor<3xui8> to tensor<3xi8>
            %1 = arith.extui %0 : tensor<3xi8> to tensor<3xi32>
            %2 = builtin.unrealized_conversion_cast %1 : tensor<3xi32> to tensor<3xui32>
            return %2 : tensor<3xui32>
          }""")
        x = np.array([0, 128, 255], "u1")
        self.assert_outputs(self.execute(program, x), [x.astype("u4")])

    def test_half_floats_round_as_numpy_does(self):
        body = """
          %half = arith.truncf %x : tensor<64xf64> to tensor<64xf16>
          %square = arith.mulf %half, %half : tensor<64xf16>
          %sum = arith.addf %y, %y : tensor<64xbf16>
          %product = arith.mulf %sum, %y : tensor<64xbf16>"""
        text = function(
            {"x": "tensor<64xf64>", "y": "tensor<64xbf16>"},
            {"square": "tensor<64xf16>", "product": "tensor<64xbf16>"},
            body,
        )
        x, y = self.random.standard_normal(64), self.floats(64).astype(ml_dtypes.bfloat16)
        square, product = self.execute(self.compile(text), x, y)
        self.assert_outputs([square, product.view(y.dtype)], [x.astype("f2") ** 2, (y + y) * y])

    def test_scalars_empty_tensors_and_repeated_results(self):
        program = self.compile("""
          func.func @twice(%s: tensor<f32>, %e: tensor<3x0xf32>, %n: i32)
              -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<3x0xf32>, tensor<3xf32>, i32) {
            %0 = arith.addf %s, %s : tensor<f32>
            %1 = arith.negf %e : tensor<3x0xf32>
            %ones = arith.constant dense<1.0> : tensor<3xf32>
            %2 = linalg.reduce { arith.addf } ins(%e : tensor<3x0xf32>)
                   outs(%ones : tensor<3xf32>) dimensions = [1]
            %3 = arith.muli %n, %n : i32
            return %0, %0, %s, %1, %2, %3
                : tensor<f32>, tensor<f32>, tensor<f32>, tensor<3x0xf32>, tensor<3xf32>, i32
          }""")
        s, e, n = np.float32(1.5), np.zeros((3, 0), "f4"), np.int32(-7)
        expected = [s + s, s + s, s, e, np.ones(3, "f4"), n * n]
        self.assert_outputs(self.execute(program, s, e, n), expected)

    def test_weights_of_every_storage_form(self):
        dense, resource = self.floats(50, 20), self.floats(300)
        mask = self.random.integers(0, 2, 300).astype(bool)
        body = f"""
          %dense = arith.constant {constant(dense)}
          %mask = arith.constant dense<{str(mask.tolist()).lower()}> : tensor<300xi1>
          %splat = arith.constant dense<(1.0, -2.0)> : tensor<70xcomplex<f32>>
          %sparse = arith.constant sparse<[[1]], [5]> : tensor<3xi16>
          %resource = arith.constant dense_resource<blob> : tensor<300xf32>"""
        results = {
            "dense": "tensor<50x20xf32>",
            "mask": "tensor<300xi1>",
            "splat": "tensor<70xcomplex<f32>>",
            "sparse": "tensor<3xi16>",
            "resource": "tensor<300xf32>",
        }
        blob = f'blob: "0x04000000{resource.tobytes().hex()}"'
        text = function({}, results, body)
        text += f"\n{{-# dialect_resources: {{ builtin: {{ {blob} }} }} #-}}"
        expected = [dense, mask, np.full(70, 1 - 2j, "c8"), np.array([0, 5, 0], "i2"), resource]
        self.assert_outputs(self.execute(self.compile(text)), expected)

    def test_math_is_precise_also_near_zero(self):
        references = {
            "exp": math.exp,
            "expm1": math.expm1,
            "log": math.log,
            "log1p": math.log1p,
            "tanh": math.tanh,
            "erf": math.erf,
            "cbrt": math.cbrt,
            "sin": math.sin,
            "atanh": math.atanh,
            "rsqrt": lambda x: x**-0.5,
            "floor": math.floor,
        }
        kind = "tensor<4xf32>"
        body = "\n".join(f"%{name} = math.{name} %x : {kind}" for name in references)
        text = function({"x": kind}, dict.fromkeys(references, kind), body)
        x = np.array([1e-12, 1e-5, 0.3, 0.99], "f4")
        outputs = self.execute(self.compile(text), x)
        for got, (name, reference) in zip(outputs, references.items(), strict=True):
            np.testing.assert_allclose(got, list(map(reference, x.tolist())), 1e-6, err_msg=name)

    def test_complex_arithmetic_and_integer_powers(self):
        z, n = "tensor<5xcomplex<f32>>", "tensor<5xi32>"
        body = f"""
          %quotient = linalg.map {{ complex.div }} ins(%a, %b : {z}, {z}) outs(%a : {z})
          %exp = linalg.map {{ complex.exp }} ins(%a : {z}) outs(%a : {z})
          %power = math.ipowi %n, %n : {n}"""
        text = function({"a": z, "b": z, "n": n}, {"quotient": z, "exp": z, "power": n}, body)
        a, b = (self.floats(10).view("c8") for _ in range(2))
        bases = np.arange(5, dtype="i4")
        outputs = self.execute(self.compile(text), a, b, bases)
        self.assert_outputs(outputs, [a / b, np.exp(a), bases**bases], 1e-5)

    def test_a_memref_function_answers_through_the_arguments_that_it_writes(self):
        program = self.compile("""
          func.func @main(%in: memref<4xf32>, %out: memref<4xf32>) {
            affine.for %i = 0 to 4 {
              %0 = affine.load %in[3 - %i] : memref<4xf32>
              affine.store %0, %out[%i] : memref<4xf32>
            }
            return
          }""")
        x = self.floats(4)
        self.assert_outputs(self.execute(program, x, np.zeros(4, "f4")), [x[::-1]])

    def test_random_graphs_keep_live_buffers_apart(self):
        kind, scalar = "tensor<6x6xi32>", "i32"
        for trial in range(3):
            values = {"x": self.random.integers(-9, 9, (6, 6)).astype("i4")}
            body = f"%zero = arith.constant 0 : {scalar}\n%empty = tensor.empty() : {kind}\n"
            body += f"%zeros = linalg.fill ins(%zero : {scalar}) outs(%empty : {kind}) -> {kind}\n"
            for step in range(40):
                a, b = self.random.choice(list(values)[-8:], 2)
                patched = values[b].copy()
                patched[3:, 1:4] = values[a][:3, ::2]
                choices = [
                    (f"arith.subi %{a}, %{b} : {kind}", values[a] - values[b]),
                    (
                        f"linalg.matmul ins(%{a}, %{b} : {kind}, {kind})"
                        f" outs(%zeros : {kind}) -> {kind}",
                        values[a] @ values[b],
                    ),
                    (
                        f"linalg.transpose ins(%{a} : {kind}) outs(%empty : {kind})"
                        " permutation = [1, 0]",
                        values[a].T,
                    ),
                    (
                        f"tensor.insert_slice %part{step} into %{b}[3, 1] [3, 3] [1, 1]"
                        f" : tensor<3x3xi32> into {kind}",
                        patched,
                    ),
                ]
                op, values[f"v{step}"] = choices[self.random.integers(len(choices))]
                body += f"%part{step} = tensor.extract_slice %{a}[0, 0] [3, 3] [1, 2]"
                body += f" : {kind} to tensor<3x3xi32>\n%v{step} = {op}\n"
            results = dict.fromkeys(list(values)[::-5], kind)
            with self.subTest(trial=trial):
                program = self.compile(function({"x": kind}, results, body))
                outputs = self.execute(program, values["x"])
                self.assert_outputs(outputs, [values[name] for name in results])


if __name__ == "__main__":
    unittest.main()
