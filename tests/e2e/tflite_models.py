"""Compares the programs of TFLite files with the interpreter."""

import numpy as np
from programs import ProgramTest
from tflite_files import interpret


class TfliteTest(ProgramTest):
    def run_file(self, content, inputs, *options):
        return self.execute(self.compile(self.write("model.tflite", content), *options), *inputs)

    def check(self, model, resolver="BUILTIN_REF"):
        expected = interpret(model.content(), model.inputs, resolver)
        for index, array in zip(model.graph.outputs, expected, strict=True):
            model.graph.tensors[index].shape = array.shape
        outputs = self.run_file(model.content(), model.inputs)
        for got, want, (note, slack) in zip(outputs, expected, model.checks, strict=True):
            with self.subTest(note):
                self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
                if want.dtype.kind == "f":
                    np.testing.assert_allclose(got, want, 2e-5, 2e-5)
                else:
                    self.assertLessEqual(np.abs(got.astype("i8") - want).max(initial=0), slack)
