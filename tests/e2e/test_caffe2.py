"""Opening Caffe2 models: their files, their real inputs, and what is said when parts are amiss."""

import unittest
from pathlib import Path
from typing import Any

import numpy as np
from caffe2_nets import Message, binary, declare, fill, net, op, text
from commands import CORPUS, NO_FIXES, SAMPLES, STEPWELL, call, needs_corpus
from programs import ProgramTest

LAYERS = [op("FC", "gpu_0/x w b", "y"), op("Relu", "y", "y"), op("Scale", "y", "z", scale=2.0)]


class Models(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.w, self.b = self.floats(3, 5), self.floats(3)
        self.fills = [fill("w", self.w), fill("b", self.b)]

    def model(self, ops: list[Message], fills: list[Message] | None, **lists: str) -> Path:
        self.write("predict_net.pb", binary(net(ops, **lists)))
        if fills is not None:
            self.write("init_net.pb", binary(net(fills)))
        return self.folder

    def inputs(self, model: Path) -> list[dict[str, Any]]:
        return self.report("inspect", model)["signatures"][0]["inputs"]

    def results(self, x: np.ndarray, *options: str) -> list[np.ndarray]:
        return self.execute(self.compile(self.folder, *options), x)

    def blocked(self, *options: str) -> str:
        result = self.stepwell("run", self.folder, "--target=linalg", NO_FIXES, *options, code=1)
        return " ".join(result.stdout.split())

    def test_opens_from_the_folder_or_either_file_in_either_encoding(self) -> None:
        graph = self.write("predict_net.pbtxt", text(net(LAYERS, "w unused gpu_0/x")))
        weights = self.write("init_net.pb", binary(net(self.fills)))
        for path in self.folder, graph, weights:
            info = self.report("inspect", path)
            self.assertEqual([x["name"] for x in info["signatures"][0]["inputs"]], ["gpu_0/x"])
            self.assertFalse(info.get("warnings"))
        graph.unlink()
        self.assert_refused(["inspect", weights], "only the weights", "predict_net.pb")

    def test_asks_for_a_shape_and_takes_the_name_as_c_spells_it(self) -> None:
        model = self.model(LAYERS, self.fills)
        self.assert_refused(["run", model], "--input gpu_0/x=1x5")
        self.assert_refused(["run", model, "--input", "x=1x5"], "no input 'x'", "gpu_0/x")
        x = self.floats(2, 5)
        y = (x @ self.w.T + self.b).clip(0)
        self.assert_outputs(self.results(x, "--input", "gpu_0_x=2x5"), [2 * y], 1e-5)
        # The user's shape overrules the declared one, and a blob is its last assignment.
        declare(model, {"gpu_0/x": x[:1]})
        self.assert_outputs(self.results(x, "--input=gpu_0/x=2x5", "--output=y"), [y], 1e-5)
        self.assert_outputs(self.results(x, "--input=y=2x5"), [2 * x])

    def test_other_formats_take_the_c_spelling_too(self) -> None:
        source = """func.func @main(%x: tensor<?xf32> {stepwell.name = "0/x"}) -> tensor<?xf32> {
                      return %x : tensor<?xf32>
                    }"""
        out = self.folder / "out.mlir"
        options = "--input=A0_x=7", "--pipeline=cse", "-o", out
        self.stepwell("run", self.write("in.mlir", source), *options)
        self.assertIn("tensor<7xf32>", out.read_text())

    def test_proposes_the_size_that_later_layers_fit(self) -> None:
        ops = [op("NHWC2NCHW", "x", "t"), op("Conv", "t k", "c", group=2), op("FC", "c w b", "y")]
        fills = [fill("k", self.floats(2, 2, 3, 3)), fill("w", self.floats(3, 2 * 11 * 11))]
        model = self.model(ops, [*fills, self.fills[1]])
        self.assert_refused(["run", model], "--input x=1x13x13x4")

    def test_an_exporters_stand_in_is_no_weight(self) -> None:
        stand_in = op("ConstantFill", "", "gpu_0/x", shape=[1])
        model = self.model(LAYERS, [*self.fills, stand_in])
        self.assertEqual([x["name"] for x in self.inputs(model)], ["gpu_0/x"])

    def test_without_weights_it_opens_and_does_not_compile(self) -> None:
        model = self.model(LAYERS, None)
        self.assertEqual([x["name"] for x in self.inputs(model)], ["gpu_0/x"])
        self.assertIn("init_net.pb", self.stepwell("inspect", model).stdout)
        self.assert_refused(["compile", model, "-o", model / "out"], "init_net gives w, b")
        self.assertIn("no init_net gives its values", self.blocked("--input=gpu_0/x=1x5"))
        self.model(LAYERS, self.fills[:1])
        self.assert_refused(["compile", model, "-o", model / "out"], "init_net gives b.")

    def test_random_fills_are_not_taken_for_weights(self) -> None:
        model = self.model(LAYERS, [op("XavierFill", "", "w", shape=[3, 5]), self.fills[1]])
        self.assertIn("Random numbers fill 'w'", self.stepwell("inspect", model).stdout)
        self.assertIn("is no trained weight", self.blocked("--input=gpu_0/x=1x5"))

    def test_an_op_that_is_left_says_why(self) -> None:
        for first, reason in [
            (op("RoIAlign", "x", "t"), "no rule for this Caffe2 op"),
            (op("Int8Relu", "x", "t"), "quantized"),
            (op("Dropout", "x", "t mask", is_test=0), "training mode"),
            (op("Dropout", "x", "unused t", is_test=1), "output number 2 is used"),
            (op("FC", "x w b", "t"), "its weight, 3x5, does not fit its input, 1x2x4x4"),
            (op("MaxPool", "x", "t", kernel=2, pad_t=1), "its pad has 1 values, not 4"),
            (op("MaxPool", "x", "t", kernel=2, stride=0), "stride is out of range"),
            (op("Softmax", "x", "t", axis=1.0), "axis is of the wrong kind"),
        ]:
            with self.subTest(reason):
                self.model([first, op("Tanh", "t", "y")], self.fills, outputs="y")
                report = self.report(
                    "run", self.folder, "--target=linalg", "--input=x=1x2x4x4", NO_FIXES, code=1
                )
                causes = {blocker["cause"] for blocker in report["blockers"]}
                self.assertEqual(len(causes), 1, causes)
                self.assertIn(reason, causes.pop())

    def test_what_a_branch_writes_is_not_lost(self) -> None:
        branch = [("name", 1, "then_net"), ("n", 8, net([op("Relu", "x", "y")]))]
        ops = [
            op("Tanh", "x", "y"),
            op("IsEmpty", "x", "c"),
            [*op("If", "c", ""), ("arg", 5, branch)],
        ]
        self.model(ops, None, outputs="y")
        self.assertIn("caffe2.If is not lowered", self.blocked("--input=x=4"))

    def test_counts_multiply_accumulates(self) -> None:
        cost = self.report("inspect", SAMPLES / "digits")["cost"]
        self.assertEqual(cost["macs"]["value"], 4 * 24 * 24 * 5 * 5 + 576 * 10)

    def test_damaged_files_are_refused_by_name(self) -> None:
        model = self.model(LAYERS, [op("GivenTensorFill", "", "w", shape=[3, 5], values=[1.0])])
        self.assert_refused(["inspect", model], "'w' lists 1 values", "3x5")
        self.write("init_net.pb", binary(net(self.fills))[:-3])
        self.assert_refused(["inspect", model], "init_net.pb", "truncated")
        self.model(LAYERS, self.fills, outputs="q")
        self.assert_refused(["inspect", model], "No op makes the output 'q'")
        self.write("value_info.json", '{"gpu_0/x": [1, 5]}')
        self.assert_refused(["inspect", model], "value_info.json", "must read like")
        typo = self.write("net.pbtxt", text(net(LAYERS)).replace("f: 2.0", "g: 2.0"))
        self.assert_refused(["inspect", typo], "Line", 'no field named "g"')

    def test_changed_bytes_never_crash_the_engine(self) -> None:
        ops = [
            op("Conv", "x k", "c", pads=[1, 0, 1, 0]),
            op("MaxPool", "c", "p", kernel=2),
            op("Reshape", "p", "r old", shape=[0, -1]),
            op("Split", "r", "a b", axis=1),
        ]
        model = self.model(ops, [fill("k", self.floats(2, 3, 1, 1))])
        whole = (model / "predict_net.pb").read_bytes()
        for _ in range(20):
            changed = bytearray(whole)
            changed[self.random.integers(len(whole))] = self.random.integers(128)
            self.write("predict_net.pb", bytes(changed))
            result = call(STEPWELL, "inspect", model)
            self.assertIn(result.returncode, (0, 2), changed)
            self.assertNotIn("engine", result.stdout + result.stderr, changed)

    @needs_corpus
    def test_the_zoos_resnet_has_one_input(self) -> None:
        (data,) = self.inputs(CORPUS / "caffe2/resnet50")
        self.assertEqual((data["name"], data["shape"]), ("gpu_0/data", [1, 3, 224, 224]))


if __name__ == "__main__":
    unittest.main()
