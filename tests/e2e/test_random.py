"""Random ops draw from a seed that is passed on like a variable."""

import math
import unittest

import numpy as np
from programs import ProgramTest
from saved_models import save_function, tf

HLO = """HloModule m
ENTRY e {
  low = f32[] parameter(0)
  high = f32[] parameter(1)
  a = f32[64] rng(low, high), distribution=rng_uniform
  b = f32[64] rng(low, high), distribution=rng_uniform
  ROOT both = f32[128] concatenate(a, b), dimensions={0}
}"""


class Draws(ProgramTest):
    def compile_function(self, function, *specs, **options):
        save_function(self.folder / "model", function, *specs, **options)
        return self.compile(self.folder / "model")

    def assert_distinct(self, *arrays):
        """A few of many floats may be equal by chance."""
        numbers = np.concatenate([array.ravel() for array in arrays])
        self.assertGreater(np.unique(numbers).size, 0.99 * numbers.size)

    def test_hlo_draws_differ_by_op_and_by_call_and_repeat_by_seed(self):
        program, bounds = self.compile(self.write("rng.hlo", HLO)), np.array([2, 5], "f4")
        first, seed = self.execute(program, *bounds)
        second, _ = self.execute(program, *bounds, seed)
        self.assert_distinct(first, second, self.execute(program, *bounds, np.int64(1))[0])
        self.assert_outputs(self.execute(program, *bounds, np.int64(0)), [first, seed])
        self.assertTrue(((first >= 2) & (first < 5)).all())

    def test_each_iteration_and_branch_draws_anew_beside_a_variable(self):
        calls = tf.Variable(0.0, name="calls")

        def draws(x):
            calls.assign_add(1.0)
            rows = tf.TensorArray(tf.float32, 9)
            for i in tf.range(3):
                for j in tf.range(3):
                    row = tf.random.uniform([16]) if x > 0 else tf.random.normal([16])
                    rows = rows.write(3 * i + j, row)
            tries = 0
            while tf.random.uniform([]) > 0.01:
                tries += 1
            return rows.stack(), tf.random.uniform([16]), tries

        program = self.compile_function(draws, tf.TensorSpec([]), state=calls)
        state, drawn, counts = [], [], set()
        for x in np.array([1, 1, -1, -1], "f4"):
            rows, last, tries, *state = self.execute(program, x, *state)
            drawn += [rows, last]
            counts.add(int(tries))
        self.assert_distinct(*drawn)
        self.assertGreater(len(counts), 1)
        self.assertEqual(state[0], 4)

    def test_ops_with_equal_seeds_draw_equal_numbers_as_in_tensorflow(self):
        def draws():
            return [tf.random.uniform([32], seed=seed) for seed in (1, 1, 2)]

        a, b, _ = tf.function(draws)()
        np.testing.assert_array_equal(a, b)
        program = self.compile_function(draws)
        a, b, other, seed = self.execute(program)
        c, d, *_ = self.execute(program, seed)
        self.assert_outputs([a, c], [b, d])
        self.assert_distinct(a, other, c)

    def test_distributions(self):
        count = 20000
        cut = math.sqrt(1 - 4 * math.exp(-2) / math.sqrt(2 * math.pi) / math.erf(math.sqrt(2)))
        uniform, normal = (0, 1, 0.5, 12**-0.5), (-9, 9, 0, 1)
        floats = (tf.float16, tf.float32, tf.float64)
        # With the least value, a bound above, the mean and the standard deviation.
        cases = [(lambda t=t: tf.random.uniform([count], dtype=t), *uniform) for t in floats]
        cases += [(lambda t=t: tf.random.normal([count], dtype=t), *normal) for t in floats]
        cases += [
            (lambda: tf.cast(tf.random.uniform([count], dtype=tf.bfloat16), tf.float32), *uniform),
            (lambda: tf.random.uniform([count], -3, 4, tf.int32), -3, 4, 0, 2),
            (lambda: tf.random.uniform([count], -3, 4, tf.int64), -3, 4, 0, 2),
            (lambda: tf.random.truncated_normal([count]), -2, 2.001, 0, cut),
            (lambda: tf.random.categorical(tf.math.log([[0.2, 0.8]]), count), 0, 2, 0.8, 0.4),
        ]
        program = self.compile_function(
            lambda: (
                {f"{i:02}": case[0]() for i, case in enumerate(cases)}
                | {"order": tf.random.shuffle(tf.range(50))}
            )
        )
        *outputs, order, seed = self.execute(program)
        for index, (drawn, case) in enumerate(zip(outputs, cases, strict=True)):
            _, least, above, mean, deviation = case
            with self.subTest(index):
                numbers = drawn.astype("f8")
                self.assertTrue(((numbers >= least) & (numbers < above)).all())
                self.assertAlmostEqual(numbers.mean(), mean, delta=0.05 * deviation)
                self.assertAlmostEqual(numbers.std(), deviation, delta=0.05 * deviation)
        self.assertEqual(sorted(order), list(range(50)))
        self.assertNotEqual(list(order), list(self.execute(program, seed)[-2]))

    def test_validate_leaves_the_seed_out_of_the_reference(self):
        def function(x):
            return x * tf.sign(tf.random.uniform([3], 1, 2))

        save_function(self.folder / "model", function, tf.TensorSpec([3]))
        self.assertEqual(self.report("validate", self.folder / "model")["verdict"], "pass")

    def test_a_draw_for_each_element_is_refused(self):
        text = """HloModule m
          noisy {
            x = f32[] parameter(0)
            ROOT r = f32[] rng(x, x), distribution=rng_normal
          }
          ENTRY e {
            x = f32[4] parameter(0)
            ROOT y = f32[4] map(x), dimensions={0}, to_apply=noisy
          }"""
        self.assertIn("for each element", self.compiling(self.write("m.hlo", text), code=1).stdout)


if __name__ == "__main__":
    unittest.main()
