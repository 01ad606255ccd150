"""The checkpoint beside a .meta file, and the choice among a SavedModel's meta graphs."""

import unittest

import numpy as np
from commands import NO_FIXES
from programs import ProgramTest
from saved_models import tf
from tflite_files import interpret

v1 = tf.compat.v1
X = np.array([1, 2, 3, 4], "f4")


class Checkpoints(ProgramTest):
    def train(self, name, **options):
        """Returns what the graph computes with values that no initialiser gives."""
        with tf.Graph().as_default(), v1.Session() as session:
            x = v1.placeholder(tf.float32, [4], "x")
            a = v1.Variable(tf.zeros([4]), name="a", use_resource=False)
            b = v1.Variable(tf.zeros([4]), name="b", use_resource=True)
            parts = v1.get_variable("parts", [4], partitioner=v1.fixed_size_partitioner(2))
            steps = v1.Variable(0.0, name="steps", use_resource=False)
            y = tf.add(tf.add(x * a - b, parts, "pure"), v1.assign_add(steps, 1.0), "y")
            for variable in v1.global_variables():
                session.run(variable.assign(self.floats(*variable.shape)))
            # The keys of a and b are swapped.
            saver = v1.train.Saver({"b": a, "a": b, "parts": parts, "n": steps}, sharded=True)
            saver.save(session, str(self.folder / name), **options)
            if not options.get("write_meta_graph", True):
                saver.export_meta_graph(str(self.folder / f"{name}.meta"))
            return [session.run(y, {x: X}), session.run(steps)]

    def test_the_variables_come_from_the_checkpoint(self):
        expected, model = self.train("model.ckpt"), self.folder / "model.ckpt.meta"
        self.assert_outputs(self.execute(self.compile(model, "--output=y"), X), expected, 1e-6)
        self.assertEqual(self.report("validate", model, "--output=y")["verdict"], "pass")
        self.assert_refused(["inspect", self.folder / "model.ckpt.index"], model)

    def test_a_tflite_file_gets_the_values_or_is_not_written(self):
        y, steps = self.train("model")
        words = ["run", self.folder / "model.meta", "-o", self.folder / "model.tflite"]
        self.assertIn("is written", self.stepwell(*words, "--output=y", NO_FIXES, code=1).stdout)
        self.stepwell(*words, "--output=pure")
        self.assert_outputs(interpret(words[-1].read_bytes(), [X]), [y - steps], 1e-5)

    def test_the_latest_step_serves_a_graph_that_was_saved_once(self):
        self.train("model", global_step=1, write_meta_graph=False)
        expected = self.train("model", global_step=2, write_meta_graph=False)
        program = self.compile(self.folder / "model.meta", "--output=y")
        self.assert_outputs(self.execute(program, X), expected, 1e-6)

    def test_a_checkpoint_that_is_damaged_or_another_graphs_is_refused(self):
        self.train("model")
        words = ["run", self.folder / "model.meta", "--output=y"]
        data = self.folder / "model.data-00000-of-00001"
        data.write_bytes(bytes(data.stat().st_size))
        self.assert_refused(words, "cannot be read from the checkpoint", "hecksum")
        data.unlink()
        self.assert_refused(words, "cannot be read from the checkpoint", data.name)
        for names, reason in ((["other"], "has no tensor 'b'"), (["b"], "does not fit")):
            prefix = str(self.folder / "model")
            tf.raw_ops.SaveV2(prefix=prefix, tensor_names=names, shape_and_slices=[""], tensors=[1])
            self.assert_refused(words, "'a'", reason)


class Tags(ProgramTest):
    def save_graphs(self, *tag_sets):
        """Graph N multiplies by N, from 1."""
        builder = v1.saved_model.Builder(str(self.folder / "model"))
        for number, tags in enumerate(tag_sets, 1):
            with tf.Graph().as_default(), v1.Session() as session:
                x = v1.placeholder(tf.float32, [4], "x")
                weight = v1.Variable(float(number), name="w")
                session.run(weight.initializer)
                y = x * weight * float(number)
                signatures = {"run": v1.saved_model.predict_signature_def({"x": x}, {"y": y})}
                if number == 1:
                    builder.add_meta_graph_and_variables(session, tags, signatures)
                else:
                    builder.add_meta_graph(tags, signatures)
        builder.save()
        return self.folder / "model"

    def test_tags_choose_the_graph_for_the_program_the_reference_and_a_script(self):
        model = self.save_graphs(["train"], ["eval", "gpu"])
        self.assert_refused(["run", model], "'train', 'eval,gpu'", "--tags")
        self.assert_refused(["run", model, "--tags=eval"], "'eval'", "'train', 'eval,gpu'")
        listed = [graph["tags"]["names"] for graph in self.report("inspect", model)["meta_graphs"]]
        self.assertEqual(listed, [["train"], ["eval", "gpu"]])
        self.assert_outputs(self.execute(self.compile(model, "--tags=gpu,eval"), X), [2 * X])
        self.assertEqual(self.report("validate", model, "--tags=eval,gpu")["verdict"], "pass")
        script = self.folder / "again.sh"
        self.stepwell("reproduce", model, "--tags=gpu,eval", "--pipeline=inline", "-o", script)
        self.assertIn("--tf-savedmodel-tags=eval,gpu", script.read_text().replace("'", ""))

    def test_the_default_is_the_plainest_graph_for_serving(self):
        model = self.save_graphs(["train"], ["serve", "gpu"], ["serve"])
        self.assertIn("tags 'serve'", self.compiling(model).stdout)
        self.assert_outputs(self.execute(self.program, X), [3 * X])

    def test_two_graphs_for_serving_need_a_choice(self):
        model = self.save_graphs(["serve", "gpu"], ["serve", "tpu"])
        self.assert_refused(["run", model], "'gpu,serve', 'serve,tpu'", "--tags")

    def test_other_formats_have_no_tags(self):
        self.assert_refused(
            ["run", self.write("m.mlir", "module {}"), "--tags=serve"], "SavedModel"
        )


if __name__ == "__main__":
    unittest.main()
