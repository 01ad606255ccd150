"""An index that is out of range stops a program, in the formats that have no runtime here too."""

import unittest

import numpy as np
from bundles import BundleTest
from caffe2_nets import binary, declare, net, op
from commands import STEPWELL, expect
from onnx_models import parse

CALLER = """
#include "net.h"
#include <stdlib.h>
#include <string.h>
GLOW_MEM_ALIGN(NET_MEM_ALIGN) uint8_t weights[NET_CONSTANT_MEM_SIZE] = {
#include "net.weights.txt"
};
GLOW_MEM_ALIGN(NET_MEM_ALIGN) uint8_t io[NET_MUTABLE_MEM_SIZE];
GLOW_MEM_ALIGN(NET_MEM_ALIGN) uint8_t scratch[NET_ACTIVATIONS_MEM_SIZE + 1];
int main(int count, char **words) {
  int64_t steps = atoi(words[count - 1]);
  memcpy(io + NET_steps, &steps, sizeof steps);
  return net(weights, io, scratch) == GLOW_SUCCESS ? 0 : 7;
}"""


class IndexChecks(BundleTest):
    def assert_stops(self, mention, *inputs):
        ended = expect(self.program, *self.save(*inputs), "-o", self.folder / "none", code=1)
        self.assertIn(mention, ended.stderr)

    def test_caffe2_wraps_a_negative_index_only_along_the_first_axis(self):
        x, good, back = self.floats(3, 4), np.int32([2, 0]), np.int32([-1, 0])
        ops = [op("Gather", "x i", "rows"), op("Gather", "x j", "columns", axis=1)]
        self.write("predict_net.pb", binary(net(ops, "x i j", "rows columns")))
        declare(self.folder, {"x": x, "i": good, "j": good})
        outputs = self.execute(self.compile(self.folder), x, back, good)
        self.assert_outputs(outputs, [x[back], x[:, good]])
        self.assert_stops("'rows' has an index that is not between -3 and 2", x, good + 1, good)
        self.assert_stops("'columns' has an index", x, good, back)

    def test_tosa_reads_and_writes_within_its_tensors(self):
        self.compile("""
          !table = tensor<1x4x2xf32>
          !at = tensor<1x1xi32>
          !row = tensor<1x1x2xf32>
          func.func @main(%x: !table, %from: !at, %to: !at) -> !table {
            %row = tosa.gather %x, %from : (!table, !at) -> !row
            %y = tosa.scatter %x, %to, %row : (!table, !at, !row) -> !table
            return %y : !table
          }""")
        x, at = self.floats(1, 4, 2), np.int32([[3]])
        self.assert_outputs(self.execute(self.program, x, at, at - 3), [x[:, [3, 1, 2, 3]]])
        self.assert_stops("tosa.gather has an index", x, at + 1, at)
        self.assert_stops("tosa.scatter has an index", x, at, -at)

    def test_a_bundle_returns_an_error_from_within_a_loop(self):
        model = parse(
            """g (int64 steps, float start) => (float sum) {
              sum = Loop<body = b (int64 i, bool go, float x) => (bool on, float y) {
                on = Identity(go)  term = Gather(table, i)  y = Add(x, term)
              }>(steps, , start)
            }""",
            table=self.floats(3),
        )
        folder = self.bundle(self.write("model.onnx", model.SerializeToString()))
        caller = self.build(CALLER, folder / "net.o")
        expect(caller, 3)
        expect(caller, 4, code=7)

    def test_assembly_returns_an_error_as_a_bundle_does(self):
        model = parse("g (int64 i) => (float y) { y = Gather(table, i) }", table=self.floats(3))
        source = self.write("net.onnx", model.SerializeToString())
        expect(STEPWELL, "compile", source, "--emit", "asm", "--name", "net", "-o", self.folder)
        caller = """
          int net(void *weights, void *io, void *activations);
          __attribute__((aligned(64))) long long weights[64], io[64] = {3}, activations[64];
          int main(void) { return net(weights, io, activations) == 1 ? 0 : 7; }"""
        expect(self.build(caller, self.folder / "net.s"))


if __name__ == "__main__":
    unittest.main()
