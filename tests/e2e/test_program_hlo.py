"""The mhlo ops that Stepwell lowers itself give NumPy's answers."""

import unittest

import numpy as np
from programs import ProgramTest, tensor


def binary(op, element):
    """A region that applies an mhlo op to two scalars."""
    kind = f"tensor<{element}>"
    return f"""({{ ^bb0(%p: {kind}, %q: {kind}):
        %r = mhlo.{op} %p, %q : {kind}
        mhlo.return %r : {kind} }})"""


class ControlFlow(ProgramTest):
    def test_while_fills_a_list_and_swaps_its_state(self):
        program = self.compile("""
          !v = tensor<3xf32>
          func.func @main(%n: tensor<i32>, %x: !v, %y: !v, %w: tensor<3x3xf32>)
              -> (tensor<6x3xf32>, !v, !v, !v) {
            %zero = mhlo.constant dense<0> : tensor<i32>
            %one = mhlo.constant dense<1> : tensor<i32>
            %blank = mhlo.constant dense<0.0> : tensor<6x3xf32>
            %r:5 = mhlo.while(%i = %zero, %list = %blank, %a = %x, %b = %y, %h = %x)
                : tensor<i32>, tensor<6x3xf32>, !v, !v, !v
            cond {
              %more = mhlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
              mhlo.return %more : tensor<i1>
            } do {
              %mixed = "mhlo.dot"(%w, %h) : (tensor<3x3xf32>, !v) -> !v
              %sum = mhlo.add %mixed, %a : !v
              %next = mhlo.tanh %sum : !v
              %row = mhlo.reshape %h : (!v) -> tensor<1x3xf32>
              %longer = mhlo.dynamic_update_slice %list, %row, %i, %zero
                  : (tensor<6x3xf32>, tensor<1x3xf32>, tensor<i32>, tensor<i32>) -> tensor<6x3xf32>
              %j = mhlo.add %i, %one : tensor<i32>
              mhlo.return %j, %longer, %b, %a, %next : tensor<i32>, tensor<6x3xf32>, !v, !v, !v
            }
            return %r#1, %r#2, %r#4, %x : tensor<6x3xf32>, !v, !v, !v
          }""")
        x, y, w = self.floats(3), self.floats(3), self.floats(3, 3)
        for count in (0, 1, 5, 6):
            rows, a, b, h = np.zeros((6, 3), "f4"), x, y, x
            for i in range(count):
                rows[i], a, b, h = h, b, a, np.tanh(w @ h + a)
            outputs = self.execute(program, np.int32(count), x, y, w)
            self.assert_outputs(outputs, [rows, a, h, x], 1e-5)

    def test_nested_loops_with_a_branch_on_unsigned_values(self):
        program = self.compile("""
          !u = tensor<ui32>
          func.func @main(%n: !u) -> !u {
            %zero = mhlo.constant dense<0> : !u
            %one = mhlo.constant dense<1> : !u
            %two = mhlo.constant dense<2> : !u
            %three = mhlo.constant dense<3> : !u
            %outer:2 = mhlo.while(%k = %n, %total = %zero) : !u, !u
            cond {
              %more = mhlo.compare GT, %k, %zero : (!u, !u) -> tensor<i1>
              mhlo.return %more : tensor<i1>
            } do {
              %inner:2 = mhlo.while(%x = %k, %steps = %total) : !u, !u
              cond {
                %more = mhlo.compare GT, %x, %one : (!u, !u) -> tensor<i1>
                mhlo.return %more : tensor<i1>
              } do {
                %rest = mhlo.remainder %x, %two : !u
                %even = mhlo.compare EQ, %rest, %zero : (!u, !u) -> tensor<i1>
                %next = "mhlo.if"(%even) ({
                  %half = mhlo.divide %x, %two : !u
                  mhlo.return %half : !u
                }, {
                  %triple = mhlo.multiply %x, %three : !u
                  %odd = mhlo.add %triple, %one : !u
                  mhlo.return %odd : !u
                }) : (tensor<i1>) -> !u
                %counted = mhlo.add %steps, %one : !u
                mhlo.return %next, %counted : !u, !u
              }
              %less = mhlo.subtract %k, %one : !u
              mhlo.return %less, %inner#1 : !u, !u
            }
            return %outer#1 : !u
          }""")
        total = 0
        for x in range(1, 1001):
            while x > 1:
                x, total = 3 * x + 1 if x % 2 else x // 2, total + 1
        self.assert_outputs(self.execute(program, np.uint32(1000)), [np.uint32(total)])

    def test_case_takes_its_last_branch_when_out_of_range(self):
        program = self.compile("""
          !v = tensor<4xf32>
          func.func @main(%i: tensor<i32>, %x: !v) -> !v {
            %r = "mhlo.case"(%i) ({
              %0 = mhlo.negate %x : !v
              mhlo.return %0 : !v
            }, {
              mhlo.return %x : !v
            }, {
              %0 = mhlo.multiply %x, %x : !v
              mhlo.return %0 : !v
            }) : (tensor<i32>) -> !v
            return %r : !v
          }""")
        x = self.floats(4)
        for index, expected in {0: -x, 1: x, 2: x * x, 3: x * x, -1: x * x}.items():
            self.assert_outputs(self.execute(program, np.int32(index), x), [expected])

    def test_scf_for_rotates_tensors(self):
        program = self.compile("""
          !v = tensor<4xi64>
          func.func @main(%n: index, %x: !v, %y: !v) -> (!v, !v) {
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %y) -> (!v, !v) {
              %sum = arith.addi %a, %b : !v
              scf.yield %b, %sum : !v, !v
            }
            return %r#0, %r#1 : !v, !v
          }""")
        a, b = x, y = self.random.integers(-9, 9, (2, 4))
        for _ in range(30):
            a, b = b, a + b
        self.assert_outputs(self.execute(program, np.int64(30), x, y), [a, b])

    def test_an_inner_loop_leaves_the_outer_value_intact_while_it_is_needed(self):
        program = self.compile("""
          !v = tensor<4xi64>
          func.func @main(%n: index, %x: !v) -> (!v, !v) {
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x) -> (!v, !v) {
              %s:2 = scf.for %j = %c0 to %n step %c1 iter_args(%p = %a, %q = %b) -> (!v, !v) {
                %e = tensor.extract %q[%i] : !v
                %changed = tensor.insert %e into %p[%j] : !v
                %sum = arith.addi %p, %q : !v
                scf.yield %changed, %sum : !v, !v
              }
              %difference = arith.subi %s#0, %a : !v
              scf.yield %s#1, %difference : !v, !v
            }
            return %r#0, %r#1 : !v, !v
          }""")
        a = b = x = self.random.integers(1, 9, 4)
        for i in range(4):
            p, q = a, b
            for j in range(4):
                p, q = np.where(np.arange(4) == j, q[i], p), p + q
            a, b = q, p - a
        self.assert_outputs(self.execute(program, np.int64(4), x), [a, b])


class Sorting(ProgramTest):
    def test_sort_is_stable_along_any_dimension(self):
        for shape, dimension in [((3, 37), 1), ((16, 1, 2), 0), ((2, 1), 1)]:
            keys, values = (tensor(shape, e) for e in ("ui8", "f32"))
            program = self.compile(f"""
              func.func @main(%k: {keys}, %v: {values}) -> ({keys}, {values}) {{
                %r:2 = "mhlo.sort"(%k, %v) <{{dimension = {dimension}, is_stable = true}}> ({{
                ^bb0(%a: tensor<ui8>, %b: tensor<ui8>, %c: tensor<f32>, %d: tensor<f32>):
                  %0 = mhlo.compare LT, %a, %b : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
                  mhlo.return %0 : tensor<i1>
                }}) : ({keys}, {values}) -> ({keys}, {values})
                return %r#0, %r#1 : {keys}, {values}
              }}""")
            inputs = (self.random.integers(0, 6, shape) * 50).astype("u1"), self.floats(*shape)
            order = np.argsort(inputs[0], dimension, stable=True)
            expected = [np.take_along_axis(x, order, dimension) for x in inputs]
            self.assert_outputs(self.execute(program, *inputs), expected)

    def test_topk_prefers_the_lower_index_among_equals(self):
        program = self.compile("""
          func.func @main(%x: tensor<4x21xf32>) -> (tensor<4x9xf32>, tensor<4x9xi32>) {
            %r:2 = "mhlo.topk"(%x) <{k = 9, largest = true}>
                : (tensor<4x21xf32>) -> (tensor<4x9xf32>, tensor<4x9xi32>)
            return %r#0, %r#1 : tensor<4x9xf32>, tensor<4x9xi32>
          }""")
        x = self.random.integers(-9, 4, (4, 21)).astype("f4")
        x[0, :2] = -np.inf, np.inf
        order = np.argsort(-x, stable=True)[:, :9]
        expected = [np.take_along_axis(x, order, 1), order.astype("i4")]
        self.assert_outputs(self.execute(program, x), expected)


class Scatter(ProgramTest):
    def scatter(self, operand, indices, updates, numbers, op):
        return self.compile(f"""
          func.func @main(%x: {operand}, %i: {indices}, %u: {updates}) -> {operand} {{
            %r = "mhlo.scatter"(%x, %i, %u)
                <{{scatter_dimension_numbers = #mhlo.scatter<{numbers}>}}> {binary(op, "i32")}
                : ({operand}, {indices}, {updates}) -> {operand}
            return %r : {operand}
          }}""")

    def integers(self, *shape):
        return self.random.integers(-50, 50, shape).astype("i4")

    def test_windows_accumulate_and_those_out_of_bounds_are_dropped(self):
        numbers = """update_window_dims = [1], inserted_window_dims = [0],
                     scatter_dims_to_operand_dims = [1, 0], index_vector_dim = 1"""
        types = "tensor<4x5xi32>", "tensor<40x2xi64>", "tensor<40x3xi32>"
        program = self.scatter(*types, numbers, "add")
        x, updates = self.integers(4, 5), self.integers(40, 3)
        starts = self.random.integers(-1, 5, (40, 2))
        expected = x.copy()
        for (column, row), update in zip(starts, updates, strict=True):
            if 0 <= row < 4 and 0 <= column <= 2:
                expected[row, column : column + 3] += update
        self.assert_outputs(self.execute(program, x, starts, updates), [expected])

    def test_batching_dimensions_with_unsigned_scalar_indices(self):
        numbers = """inserted_window_dims = [1], input_batching_dims = [0],
                     scatter_indices_batching_dims = [1], scatter_dims_to_operand_dims = [1],
                     index_vector_dim = 2"""
        types = "tensor<3x200xi32>", "tensor<90x3xui8>", "tensor<90x3xi32>"
        program = self.scatter(*types, numbers, "maximum")
        x, updates = self.integers(3, 200), self.integers(90, 3)
        columns = self.random.integers(0, 200, (90, 3)).astype("u1")
        expected = x.copy()
        np.maximum.at(expected, (np.arange(3), columns), updates)
        self.assert_outputs(self.execute(program, x, columns, updates), [expected])


if __name__ == "__main__":
    unittest.main()
