"""StableHLO as JAX and PyTorch/XLA export it compiles, or is refused for the right reason."""

import json
import math
import unittest

import numpy as np
from commands import NO_FIXES
from programs import ProgramTest, function
from stablehlo_programs import POLYMORPHIC, polymorphic_answer, type_of

VECTOR = "tensor<4xf32>"


def custom_call(target, attributes=""):
    body = f'%r = stablehlo.custom_call @"{target}"(%x) {{{attributes}}} : ({VECTOR}) -> {VECTOR}'
    return function({"x": VECTOR}, {"r": VECTOR}, body)


class Shapes(ProgramTest):
    def test_the_input_settles_every_shape(self):
        for rows in (2, 5):
            x = self.floats(rows, 3)
            program = self.compile(POLYMORPHIC, f"--input=arg0={rows}x3")
            self.assert_outputs(self.execute(program, x), [polymorphic_answer(x)], 1e-6)

    def test_a_failed_assertion_is_quoted(self):
        result = self.compiling(POLYMORPHIC, "--input=arg0=1x3", code=1)
        self.assertIn("b must be at least 2, not 1", " ".join(result.stdout.split()))


class Sharding(ProgramTest):
    def test_annotations_go_with_a_note(self):
        result = self.compiling(
            """
            sdy.mesh @mesh = <["x"=2]>
            !v = tensor<4xf32>
            func.func @main(%x: !v {mhlo.sharding = "{devices=[2]<=[2]}"})
                -> (!v {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
              %a = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{replicated}"} : (!v) -> !v
              %b = sdy.sharding_constraint %a <@mesh, [{"x"}]> : !v
              %c = stablehlo.multiply %a, %b {mhlo.sharding = "{replicated}"} : !v
              return %c : !v
            }""",
            "--json",
        )
        self.assertIn("5 sharding annotations are dropped", json.loads(result.stdout)["notes"][0])
        x = self.floats(4)
        self.assert_outputs(self.execute(self.program, x), [x * x])

    def test_one_devices_share_is_called_so(self):
        text = function({"x": VECTOR}, {"r": VECTOR}, f"%r = stablehlo.abs %x : {VECTOR}")
        result = self.compiling(
            f'module attributes {{mhlo.spmd_output_sharding = "{{devices=[2]0,1}}"}} {{ {text} }}'
        )
        self.assertIn("already partitioned", result.stdout)


class CustomCalls(ProgramTest):
    def test_each_blocker_says_what_it_is(self):
        for target, attributes, words in (
            ("lapack_sgesdd_ffi", "", "LAPACK"),
            ("__cudnn$convForward", "", "GPU library"),
            ("xla_ffi_python_cpu_callback", "", "callback"),
            ("tpu_custom_call", "", "kernel"),
            ("SPMDFullToShardShape", "", "Manual partitioning"),
            ("Sharding", 'mhlo.sharding = "{manual}"', "Manual partitioning"),
            ("my_own", "", "Custom op"),
        ):
            with self.subTest(target):
                source = self.write("call.mlir", custom_call(target, attributes))
                report = self.report("run", source, "--target=linalg", NO_FIXES, code=1)
                (blocker,) = report["blockers"]
                self.assertIn(words, blocker["cause"])
                self.assertIn(target, blocker["cause"])

    def test_a_call_that_a_pass_removes_is_no_custom_op(self):
        source = self.write("call.mlir", custom_call("Sharding", 'mhlo.sharding = "{replicated}"'))
        stock = "stablehlo-legalize-to-hlo,hlo-legalize-to-linalg"
        run = ("run", source, "--target=linalg", NO_FIXES, "--pipeline")
        (cause,) = self.report(*run, stock, code=1)["causes"]
        self.assertEqual(cause["title"], "The pipeline lacks stepwell-drop-sharding")
        self.report(*run, "stepwell-drop-sharding," + stock)

    def test_the_check_dialect_opens_as_custom_calls(self):
        body = f"""%r = stablehlo.abs %x : {VECTOR}
                   check.expect_eq_const %r, dense<1.0> : {VECTOR}
                   check.expect_almost_eq %r, %x : {VECTOR}"""
        source = self.write("check.mlir", function({"x": VECTOR}, {"r": VECTOR}, body))
        report = self.report("run", source, "--target=linalg", NO_FIXES, code=1)
        self.assertEqual([blocker["count"] for blocker in report["blockers"]], [2])

    def test_plain_ops_in_disguise(self):
        program = self.compile("""
          !m = tensor<2x6xf32>
          !v = tensor<2x3xf32>
          !i = tensor<2x3xi32>
          func.func private @square(%x: !m) -> !m {
            %r = stablehlo.multiply %x, %x : !m
            return %r : !m
          }
          func.func private @less(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i32>,
                                  %j: tensor<i32>) -> tensor<i1> {
            %r = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
            return %r : tensor<i1>
          }
          func.func @main(%x: !m) -> (!m, !m, !v, !i, !v, !i, !v, !i) {
            %square = stablehlo.composite "my.square" %x {decomposition = @square} : (!m) -> !m
            %erf = stablehlo.custom_call @mhlo.erf(%x)
                {mhlo.attributes = {}, mhlo.version = 1 : i64} : (!m) -> !m
            %a:2 = stablehlo.custom_call @mhlo.topk(%x)
                {mhlo.attributes = {k = 3 : i64, largest = true}, mhlo.version = 1 : i64}
                : (!m) -> (!v, !i)
            %pair = stablehlo.custom_call @TopK(%x) : (!m) -> tuple<!v, !i>
            %b0 = stablehlo.get_tuple_element %pair[0] : (tuple<!v, !i>) -> !v
            %b1 = stablehlo.get_tuple_element %pair[1] : (tuple<!v, !i>) -> !i
            %places = stablehlo.iota dim = 1 : tensor<2x6xi32>
            %far = stablehlo.constant dense<0x7F800000> : tensor<f32>
            %none = stablehlo.constant dense<-1> : tensor<i32>
            %c:2 = stablehlo.custom_call @ApproxTopK(%x, %places, %far, %none)
                {called_computations = [@less], mhlo.backend_config = {aggregate_to_topk = true,
                 recall_target = 0.95 : f32, reduction_dim = 1 : i64, top_k = 3 : i64}}
                : (!m, tensor<2x6xi32>, tensor<f32>, tensor<i32>) -> (!v, !i)
            return %square, %erf, %a#0, %a#1, %b0, %b1, %c#0, %c#1 : !m, !m, !v, !i, !v, !i, !v, !i
          }""")
        x = self.floats(2, 6)
        top = [-np.sort(-x)[:, :3], np.argsort(-x)[:, :3].astype("i4")]
        bottom = [np.sort(x)[:, :3], np.argsort(x)[:, :3].astype("i4")]
        erf = np.vectorize(math.erf)(x).astype("f4")
        self.assert_outputs(self.execute(program, x), [x * x, erf, *top, *top, *bottom], 1e-6)


class Lowerings(ProgramTest):
    def test_fourier_transforms(self):
        shapes = [(2, 1), (3, 7), (2, 37), (2, 60), (1, 1024), (2, 6, 35), (1, 3, 20, 4)]
        arguments, results, lines, inputs, expected = {}, {}, [], [], []
        for n, shape in enumerate(shapes):
            x, axes = self.floats(*shape), range(1, len(shape))
            half = np.fft.rfftn(x, axes=axes)
            # Neither is the spectrum of a real signal, which is where implementations differ.
            z, h = (x + 1j * self.floats(*shape)).astype("c8"), (half * (1 + 2j)).astype("c8")
            for kind, given, want in (
                ("RFFT", x, half.astype("c8")),
                ("IRFFT", h, np.fft.irfftn(h, shape[1:], axes).astype("f4")),
                ("FFT", z, np.fft.fftn(z, axes=axes).astype("c8")),
                ("IFFT", z, np.fft.ifftn(z, axes=axes).astype("c8")),
            )[n % 2 :: 1 if n < 4 else 2]:
                name = f"{kind}{n}"
                arguments[f"x{name}"], results[name] = type_of(given), type_of(want)
                lines.append(
                    f"%{name} = stablehlo.fft %x{name}, type = {kind}, length = {list(shape[1:])}"
                    f" : ({type_of(given)}) -> {type_of(want)}"
                )
                inputs.append(given)
                expected.append(want)
        program = self.compile(function(arguments, results, "\n".join(lines)))
        self.assert_outputs(self.execute(program, *inputs), expected, 1e-4)

    def test_cholesky_and_triangular_solve(self):
        a, b = self.floats(2, 5, 5), self.floats(2, 5, 3)
        a = a @ a.swapaxes(1, 2) + 5 * np.eye(5, dtype="f4")
        body = f"""
          %l = stablehlo.cholesky %a, lower = true : {type_of(a)}
          %x = "stablehlo.triangular_solve"(%l, %b) {{left_side = true, lower = true,
              unit_diagonal = false, transpose_a = #stablehlo<transpose TRANSPOSE>}}
              : ({type_of(a)}, {type_of(b)}) -> {type_of(b)}"""
        program = self.compile(
            function({"a": type_of(a), "b": type_of(b)}, {"l": type_of(a), "x": type_of(b)}, body)
        )
        lower, x = self.execute(program, a, b)
        want = np.linalg.cholesky(a)
        solved = np.linalg.solve(want.swapaxes(1, 2), b)
        self.assert_outputs([np.tril(lower), x], [want, solved], 1e-5)


class Elided(ProgramTest):
    def test_it_can_be_explored_but_not_compiled(self):
        for value in (
            "dense_resource<__elided__>",
            'opaque<"elided_large_const", "0xDEADBEEF">',
            'opaque<"_", "0xDEADBEEF">',
        ):
            with self.subTest(value):
                body = f"""%w = stablehlo.constant {value} : {VECTOR}
                           %r = stablehlo.add %x, %w : {VECTOR}"""
                source = self.write("elided.mlir", function({"x": VECTOR}, {"r": VECTOR}, body))
                self.stepwell("run", source, "--target=linalg")
                for words in (["compile", source, "-o", self.folder / "out"], ["validate", source]):
                    self.assert_refused(words, "constant", "--mlir-elide-elementsattrs-if-larger")


if __name__ == "__main__":
    unittest.main()
