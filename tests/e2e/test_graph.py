"""stepwell graph."""

import json
import os
import unittest
from xml.etree import ElementTree

from commands import SAMPLES, STEPWELL, TOOLS, CommandTest, expect

NAME = 'a"b\\l<i>&amp;{|}%1'
ODD = """func.func @main(%x: f32 {stepwell.name = "in\\1B[31m\\0Aput"}) -> f32 {
  %0 = math.sin %x : f32 loc("a\\22b\\5Cl<i>&amp;{|}%1")
  return %0 : f32
}"""
NOT_FROZEN = "tf-executor-island-coarsening,canonicalize,xla-legalize-tf"


def texts_of(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter() if element.text]


class Graph(CommandTest):
    def graph(self, *words):
        self.stepwell("graph", *words, "-o", self.folder / "graph.json")
        return json.loads((self.folder / "graph.json").read_text())

    def stuck(self, *words):
        return sum(node["stuck"] for node in self.graph(*words)["nodes"])

    def test_a_healthy_model_has_no_marks_and_its_own_names(self):
        graph = self.graph(SAMPLES / "convnet")
        self.assertEqual(graph["step"], 0)
        self.assertEqual({node["stuck"] for node in graph["nodes"]}, {0})
        ports = [node["title"] for node in graph["nodes"] if node["kind"] in ("input", "output")]
        self.assertEqual(sorted(ports), ["image", "scores"])
        self.assertEqual(self.stuck(SAMPLES / "convnet", "--preset", "to-hlo", "--step", 0), 0)

    def test_quantizing_implies_the_conversion(self):
        nodes = self.graph(SAMPLES / "convnet", "--quantize", "dynamic")["nodes"]
        self.assertIn("tfl.conv_2d", [node["op"] for node in nodes])

    def test_stuck_reads_count_at_the_end_and_before_it(self):
        # The sample has two variables, and reads each once.
        for step in ([], ["--step", 0]):
            self.assertEqual(self.stuck(SAMPLES / "dense", "--pipeline", NOT_FROZEN, *step), 2)

    def test_a_failed_pass_is_drawn_with_its_error(self):
        model = self.write(
            "open.mlir",
            """func.func @main(%t: tensor<*xf32>) -> tensor<*xf32> {
              %0 = arith.negf %t : tensor<*xf32>
              return %0 : tensor<*xf32>
            }""",
        )
        nodes = self.graph(model, "--pipeline", "one-shot-bufferize")["nodes"]
        [blamed] = [node for node in nodes if node["blamed"]]
        self.assertEqual((blamed["op"], blamed["stuck"]), ("arith.negf", 1))
        self.assertIn({"label": "error", "value": "op was not bufferized"}, blamed["details"])

    def test_names_stay_text_and_no_display_is_needed(self):
        model = self.write("odd.mlir", ODD)
        self.assertIn(NAME, [node["layer"] for node in self.graph(model)["nodes"]])
        bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        bare["QT_QPA_PLATFORM"] = "xcb"
        for suffix in ("svg", "dot", "PNG"):
            expect(STEPWELL, "graph", model, "-o", self.folder / f"graph.{suffix}", env=bare)
        self.assertTrue((self.folder / "graph.PNG").read_bytes().startswith(b"\x89PNG"))
        by_graphviz = expect(TOOLS / "dot", "-Tsvg", self.folder / "graph.dot").stdout
        for svg in ((self.folder / "graph.svg").read_text(), by_graphviz):
            self.assertIn(NAME, texts_of(svg))
            self.assertIn("in\\1B[31m\\0Aput", texts_of(svg))

    def test_the_standard_output_gets_the_graph_alone(self):
        ended = self.stepwell("graph", SAMPLES / "matmul.mlir", "-o", "-", "--format", "json")
        self.assertEqual(json.loads(ended.stdout)["path"], ["module", "@main"])

    def test_refusals(self):
        model, out = SAMPLES / "matmul.mlir", self.folder / "graph.svg"
        self.assert_refused(["graph", model], "-o FILE")
        self.assert_refused(["graph", model, "-o", self.folder / "graph.pdf"], ".svg", "--format")
        self.assert_refused(["graph", model, "--step", "-1", "-o", out], "--step")
        words = ["graph", model, "--pipeline", "cse", "--step", 2, "-o", out]
        self.assert_refused(words, "no step 2", "step 1")
        self.assertFalse(out.exists())


if __name__ == "__main__":
    unittest.main()
