"""What ONNX's specification says of functions, imports and sparse tensors."""

import unittest

import numpy as np
from onnx import TensorProto, helper, numpy_helper, parser
from onnx_models import OnnxTest, parse

X = {"x": np.array([[[-4, 1], [2, -8]]], "f4")}
MAIN = "main (float[1,2,2] x) => (float[1,2,2] y)"


def sparse(name, values, indices):
    parts = numpy_helper.from_array(values, name), numpy_helper.from_array(np.array(indices, "i8"))
    return helper.make_sparse_tensor(*parts, [2, 2])


class Functions(OnnxTest):
    def test_defaults_apply_at_every_depth(self):
        header = '<domain: "local", opset_import: ["": 21, "local": 1]>'
        model = parse(f"""{MAIN} {{
            a = local.Leaky(x)
            b = local.Leaky<slope = 0.25>(x)
            c = local.Outer(x)
            d = local.Outer<given = 2.0>(x)
            y = Sum(a, b, c, d)
          }}
          {header} Leaky <slope: float = 0.5> (x) => (y) {{
            y = LeakyRelu<alpha: float = @slope>(x)
          }}
          {header} Outer <given> (x) => (y) {{ y = local.Leaky<slope: float = @given>(x) }}""")
        slopes = 0.5 + 0.25 + 0.5 + 2
        expected = np.where(X["x"] < 0, slopes * X["x"], 4 * X["x"])
        self.assert_outputs(self.run_compiled(self.store(model), X), [expected])

    def test_a_function_has_its_own_imports(self):
        text = f"""<ir_version: 10, opset_import: ["local": 1]> {MAIN} {{ y = local.F(x) }}
          <domain: "local", opset_import: ["": 13, "inner": 1]> F (x) => (y) {{
            a = Softmax(x)
            y = inner.G(a)
          }}
          <domain: "inner", opset_import: ["": 13]> G (x) => (y) {{ y = Neg(x) }}"""
        powers = np.exp(X["x"])
        outputs = self.run_compiled(self.store(parser.parse_model(text)), X)
        self.assert_outputs(outputs, [-powers / powers.sum(-1, keepdims=True)], 1e-5)

    def test_a_function_of_an_older_opset_keeps_its_meaning(self):
        model = parse(f"""{MAIN} {{ y = local.F(x) }}
          <domain: "local", opset_import: ["": 11]> F (x) => (y) {{ y = Softmax(x) }}""")
        powers = np.exp(X["x"])
        self.assert_outputs(self.run_compiled(self.store(model), X), [powers / powers.sum()], 1e-5)

    def test_a_function_that_calls_itself_is_refused(self):
        model = parse(f"""{MAIN} {{ y = local.F(x) }}
          <domain: "local", opset_import: ["local": 1]> F (x) => (y) {{ y = local.F(x) }}""")
        self.assert_refused(["run", self.store(model)], "'F' calls itself")

    def test_the_highest_of_repeated_imports_applies(self):
        powers = np.exp(X["x"])
        for imports in ('"": 11, "": 13', '"": 13, "": 11', '"": 11, "ai.onnx": 13'):
            with self.subTest(imports):
                text = f"<ir_version: 8, opset_import: [{imports}]> {MAIN} {{ y = Softmax(x) }}"
                outputs = self.run_compiled(self.store(parser.parse_model(text)), X)
                self.assert_outputs(outputs, [powers / powers.sum(-1, keepdims=True)], 1e-5)


class SparseTensors(OnnxTest):
    def test_initializers_and_constants_with_both_kinds_of_index(self):
        model = parse(f"""{MAIN} {{
            halves = Cast<to = 1>(half)
            wholes = Cast<to = 1>(whole)
            y = Sum(x, flat, halves, wholes, none)
          }}""")
        typed = sparse("whole", np.array([0], "i2"), [2])
        typed.values.CopyFrom(helper.make_tensor("whole", TensorProto.INT16, [1], [-300]))
        empty = sparse("none", np.array([], "f4"), [])
        model.graph.sparse_initializer.extend(
            [sparse("flat", np.array([5, 7], "f4"), [0, 3]), typed, empty]
        )
        value = sparse("", np.array([0.5], "f2"), [[0, 1]])
        model.graph.node.insert(0, helper.make_node("Constant", [], ["half"], sparse_value=value))
        expected = X["x"] + np.array([[5, 0.5], [-300, 7]], "f4")
        self.assert_outputs(self.run_compiled(self.store(model), X), [expected])

    def test_parts_that_do_not_fit_are_refused(self):
        for indices, reason in (([4], "outside"), ([[0, 2]], "outside"), ([0, 1], "one index")):
            model = parse(f"{MAIN} {{ y = Add(x, w) }}")
            model.graph.sparse_initializer.append(sparse("w", np.ones(1, "f4"), indices))
            self.assert_refused(["run", self.store(model)], "'w'", reason)


if __name__ == "__main__":
    unittest.main()
