"""A TFLite weight with no data, and the int8 inputs and outputs that Glow gives a uint8 model."""

import unittest

import numpy as np
from tflite_files import Model, interpret
from tflite_models import TfliteTest


class Weights(TfliteTest):
    def test_a_weight_with_no_data_is_refused_as_by_the_interpreter(self):
        model = Model()
        x, weight = model.input(self.floats(4)), model.constant(self.floats(4))
        model.add("ADD", [x, weight], "f4", options="Add")
        model.model.buffers[-1].data = None
        with self.assertRaisesRegex(RuntimeError, "lacks data"):
            interpret(model.content(), model.inputs)
        path = self.write("stripped.tflite", model.content())
        self.assert_refused(["compile", path, "-o", self.folder / "out"], "no data", "'t1'")
        self.assertIn("no data", self.report("inspect", path)["warnings"][0])


class GlowsTypes(TfliteTest):
    def test_glows_flags_make_quantized_uint8_ports_int8(self):
        model, every = Model(), np.arange(256, dtype="u1")
        x, plain = model.input(every, (0.1, 100)), model.input(every)
        weight = model.constant(self.random.permutation(every), (0.05, 7))
        model.add("ADD", [x, weight], "u1", (0.12, 60), "Add")
        model.add("CAST", [plain], "f4")
        for index in model.graph.outputs:
            model.graph.tensors[index].shape = every.shape
        total, floats = interpret(model.content(), model.inputs)

        def shifted(array):
            return (array.astype("i4") - 128).astype("i1")

        outputs = self.run_file(model.content(), [shifted(every), every], "-backend=CPU")
        self.assert_outputs(outputs, [shifted(total), floats])
        for flags in ([], ["-backend=CPU", "-tflite-uint8-to-int8=false"]):
            self.assert_outputs(
                self.run_file(model.content(), model.inputs, *flags), [total, floats]
            )

        path, out = self.folder / "model.tflite", self.folder / "bundle"
        self.stepwell("compile", f"-model={path}", f"-emit-bundle={out}")
        self.assertRegex((out / "model.h").read_text(), r'input "t0" at \d+: \w+<256xs?i8>')
        self.assert_refused(["compile", path, "-tflite-float-inputs"], "lacks", "quantized")


if __name__ == "__main__":
    unittest.main()
