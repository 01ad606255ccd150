"""`validate` fails where an element is wrong, where nothing is checked, and where time runs out."""

import signal
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np
from commands import SAMPLES, STEPWELL
from onnx_models import OnnxTest, parse
from programs import function, tensor
from tflite_files import Model, interpret

ENDLESS = """func.func @main(%x: tensor<i64>) -> tensor<i64> {
  %start = tensor.extract %x[] : tensor<i64>
  %zero = arith.constant 0 : i64
  %three = arith.constant 3 : i64
  // An odd factor never takes a number to 0.
  %end = scf.while (%n = %start) : (i64) -> i64 {
    %more = arith.cmpi ne, %n, %zero : i64
    scf.condition(%more) %n : i64
  } do {
  ^bb0(%n: i64):
    %next = arith.muli %n, %three : i64
    scf.yield %next : i64
  }
  %y = tensor.from_elements %end : tensor<i64>
  return %y : tensor<i64>
}"""


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for task in tasks for child in task.read_text().split()]
    return children + [further for child in children for further in descendants(child)]


class Verdicts(OnnxTest):
    def agreements(self, model, inputs, expected, code):
        arrays = {f"in{index}": array for index, array in enumerate(inputs)}
        arrays |= {f"out{index}": array for index, array in enumerate(expected)}
        np.savez(self.folder / "data.npz", **arrays)
        both = [f"--{option}={self.folder / 'data.npz'}" for option in ("data", "expect")]
        report = self.report("validate", model, *both, code=code)
        return [output["agreement"] for output in report["outputs"]]

    def test_each_element_has_its_own_bound(self):
        cases = [
            ([-2, -1e9], [9999, -1e9], 1),
            ([1, 2, -1e9, -1e9, -1e9], [1.01, 2, -1e9, -1e9, -1e9], 1),
            ([0.5, 0, 1e9], [0, 0, 1e9], 1),
            ([0.999, 1e-5, 2e-5, 3e-5], [0.999, 3e-5, 2e-5, 1e-5], 2),
            # The last digits of a large element, a sum that nearly cancels, and an underflow.
            ([1, 2, 1e9 + 64], [1, 2, 1e9], 0),
            ([1, -2, 3, 1e-7], [1, -2, 3, -1e-7], 0),
            ([1, 1e-44, 1e-43, 1e-42], [1, 0, 1e-43, 1e-42], 0),
        ]
        ports = {f"x{index}": tensor([len(case[0])]) for index, case in enumerate(cases)}
        model = self.write("identity.mlir", function(ports, ports, ""))
        got, want = ([np.array(case[side], "f4") for case in cases] for side in (0, 1))
        agreements = self.agreements(model, got, want, code=1)
        self.assertEqual([one["mismatches"] for one in agreements], [case[2] for case in cases])
        self.assertEqual([one["ok"] for one in agreements], [case[2] == 0 for case in cases])
        self.assertEqual((agreements[0]["worst_index"], agreements[0]["worst_error"]), (0, 10001))

    def test_only_a_quantized_output_of_onnx_may_be_one_step_off(self):
        text = """g (float[2] x) => (uint8[2] mask, uint8[2] q, uint8[1, 2] moved) {
          mask = Cast<to = 2>(x)
          q = QuantizeLinear(x, scale)
          moved = Unsqueeze(q, axes)
        }"""
        path = self.store(parse(text, scale=np.float32(0.5), axes=[0]))
        x = np.array([1, 2], "f4")
        for steps, verdicts in (1, [False, True, True]), (2, [False] * 3):
            off = [output + steps for output in self.reference(path, {"x": x})]
            self.assertEqual([one["ok"] for one in self.agreements(path, [x], off, 1)], verdicts)

    def test_only_a_quantized_output_of_tflite_may_be_one_step_off(self):
        for op, code in ("QUANTIZE", 0), ("CAST", 1):
            model = Model()
            x = model.input(np.array([1, 2], "f4"))
            model.add(op, [x], "i1", (0.5, 0) if op == "QUANTIZE" else None)
            model.graph.tensors[-1].shape = (2,)
            (expected,) = interpret(model.content(), model.inputs)
            path = self.write("m.tflite", model.content())
            self.agreements(path, model.inputs, [expected + 1], code)

    def test_the_scale_that_a_quantizer_gives_is_no_quantized_output(self):
        text = """g (float[2] x) => (uint8[2] q, float scale, uint8 zero) {
          q, scale, zero = DynamicQuantizeLinear(x)
        }"""
        path, x = self.store(parse(text)), np.array([0, 2.55], "f4")
        q, scale, zero = self.reference(path, {"x": x})
        agreements = self.agreements(path, [x], [q, 2 * scale, zero], code=1)
        self.assertEqual([one["ok"] for one in agreements], [True, False, True])

    def test_the_reference_gets_every_digit_of_a_constant(self):
        path = self.store(parse("g (int64[2] x, int64[2] c) => (int64[2] y) { y = Add(x, c) }"))
        report = self.report("validate", path, f"--constant=c={2**53 + 1}")
        self.assertEqual((report["reference"], report["verdict"]), ("ONNX Runtime", "pass"))

    def test_tflite_gets_a_constant_in_the_place_of_its_input(self):
        model = Model()
        model.add("SUB", [model.input(np.ones(2, "f4")) for _ in "ab"], "f4", None, "Sub")
        model.graph.tensors[-1].shape = (2,)
        path = self.write("m.tflite", model.content())
        self.assertEqual(self.report("validate", path, "--constant=t0=3")["verdict"], "pass")

    def test_inputs_of_tflite_may_share_a_name(self):
        model = Model()
        model.add("SUB", [model.input(np.ones(2, "f4")) for _ in "ab"], "f4", None, "Sub")
        model.graph.tensors[0].name = model.graph.tensors[1].name = "x"
        model.graph.tensors[-1].shape = (2,)
        path = self.write("m.tflite", model.content())
        self.assertEqual(self.report("validate", path)["verdict"], "pass")

    def test_outputs_of_tflite_may_share_a_name(self):
        model = Model()
        x = model.input(np.ones(8, "f4"))
        for op in "NEG", "ABS":
            model.add(op, [x], "f4")
            model.graph.tensors[-1].name, model.graph.tensors[-1].shape = "y", (8,)
        path = self.write("m.tflite", model.content())
        self.assertEqual(self.report("validate", path)["verdict"], "pass")


class Processes(OnnxTest):
    def test_the_program_and_the_reference_keep_the_time_limit(self):
        python = self.script("python", "sleep 1000")
        for words, name in [
            ([self.write("m.mlir", ENDLESS)], "The compiled program"),
            ([SAMPLES / "attention.onnx", "--python", python], "ONNX Runtime"),
        ]:
            ended = self.stepwell("validate", *words, "--limit=task-time=8s", code=1)
            self.assertRegex(ended.stderr, f"{name} was stopped after .* task-time is 8 s")

    def test_both_end_with_stepwell_even_if_it_is_killed(self):
        python = self.script("python", "sleep 1000 &\nwait")
        for words, name in [
            ([self.write("m.mlir", ENDLESS)], "model"),
            ([SAMPLES / "attention.onnx", "--python", python], "sleep"),
        ]:
            command = [STEPWELL, "validate", *words]
            with subprocess.Popen(command, env={"TMPDIR": str(self.folder)}) as process:
                names = {}
                while name not in names.values():
                    self.assertIsNone(process.poll())
                    time.sleep(0.05)
                    try:
                        pids = descendants(process.pid)
                        names = {p: Path(f"/proc/{p}/comm").read_text().strip() for p in pids}
                    except OSError:
                        continue
                process.send_signal(signal.SIGKILL)
            self.assert_all_end(*names)


if __name__ == "__main__":
    unittest.main()
