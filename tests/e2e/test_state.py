"""Models with variables: what is said about them, and what their programs compute."""

import unittest

import numpy as np
from commands import CORPUS, SAMPLES, needs_corpus
from diagnoses import DiagnosisTest
from saved_models import save_function, tf

v1 = tf.compat.v1

FORUM_FLAGS = (
    "-tf-executor-island-coarsening -canonicalize --tf-device-decompose-resource-ops-in-cluster "
    "-tf-promote-resources-to-args --tf-promote-var-handles-to-args "
    "--tf-readonly-references-to-resources --tf-resource-device-inference "
    "--tf-resource-op-lifting-for-main-function --tf-parallel-execute-to-islands -canonicalize "
    "--xla-legalize-tf"
)
TO_HLO = ["--pipeline", "tf-executor-to-functional-conversion,tf-to-hlo-pipeline"]


class StateTest(DiagnosisTest):
    def check_calls(self, function, variables, *calls):
        """Compares outputs and state, call after call. `variables` are sorted by name."""
        spec = tf.TensorSpec(calls[0].shape)
        concrete = save_function(self.folder / "model", function, spec, state=variables)
        program, state = self.compile(self.folder / "model"), []
        for x in calls:
            outputs = self.execute(program, x, *state)
            expected = concrete(tf.constant(x))
            self.assert_outputs(outputs, [expected, *(v.numpy() for v in variables)], 1e-5)
            state = outputs[1:]


class ForumQuestions(StateTest):
    def test_keras_weights_that_cannot_be_legalized(self):
        model = SAMPLES / "convnet"
        report = self.diagnose(model, "--pipeline", FORUM_FLAGS, kinds=["read-only-variables"])
        weights = len(tf.saved_model.load(str(model)).variables)
        self.assertEqual(self.blockers(report)["tf.ReadVariableOp"], weights)
        self.assertEqual(report["fixes"][0]["title"], "Freeze the variables")

    def test_the_same_down_to_affine_loops(self):
        options = ["--pipeline", FORUM_FLAGS, "--target", "affine"]
        kinds = ["read-only-variables", "missing-stages"]
        self.diagnose(SAMPLES / "convnet", *options, kinds=kinds)

    def test_a_reference_variable_through_the_hlo_pipeline(self):
        report = self.diagnose(SAMPLES / "counter.pbtxt", *TO_HLO, kinds=["reference-variables"])
        self.assertLessEqual({"tf.VariableV2", "tf.AssignAdd"}, set(self.blockers(report)))
        self.assertIn("HLO is pure", report["blockers"][0]["cause"])
        self.assertEqual(report["fixes"][0]["title"], "Hoist the state")

    @needs_corpus
    def test_the_askers_own_graph(self):
        outputs = ["--control-output", "counter/Assign", "--control-output", "bump"]
        report = self.diagnose(CORPUS / "graphdef/counter_v1.pbtxt", *TO_HLO, *outputs)
        self.assertEqual(set(self.blockers(report)), {"tf.VariableV2", "tf.Assign", "tf.AssignAdd"})


class Programs(StateTest):
    @needs_corpus
    def test_the_tf1_counter_counts(self):
        model = CORPUS / "savedmodel/tf1_counter"
        program, state = self.compile(model, "--signature", "incr_counter"), []
        for count in (1, 2, 3):
            output, *state = self.execute(program, *state)
            self.assertEqual((output, state), (count, [count]))

    def test_a_tf1_training_step(self):
        x = self.floats(3)
        with tf.Graph().as_default() as graph, v1.Session() as session:
            data = v1.placeholder(tf.float32, [3], name="x")
            weight = v1.Variable(self.floats(3), name="w", use_resource=False)
            loss = tf.reduce_sum((weight * data - 1) ** 2)
            v1.train.AdamOptimizer(0.1).minimize(loss, name="train")
            (self.folder / "graph.pb").write_bytes(graph.as_graph_def().SerializeToString())
            program = self.compile(self.folder / "graph.pb", "--control-output", "train")
            variables = sorted(v1.global_variables(), key=lambda variable: variable.op.name)
            session.run(v1.global_variables_initializer())
            state = []
            for _ in range(3):
                state = self.execute(program, x, *state)
                session.run("train", {data: x})
                self.assert_outputs(state, session.run(variables), 1e-5)

    def test_an_adam_step_gives_tensorflows_new_weights(self):
        weight = tf.Variable(self.floats(4, 2), name="w")
        adam = v1.train.AdamOptimizer(0.05)

        def step(x):
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.tanh(x @ weight) ** 2)
            adam.apply_gradients([(tape.gradient(loss, weight), weight)])
            return loss

        step(self.floats(3, 4))
        variables = sorted([weight, *adam.variables()], key=lambda v: v.name.removesuffix(":0"))
        self.check_calls(step, variables, *(self.floats(3, 4) for _ in range(3)))

    def test_writes_within_a_loop_and_a_branch(self):
        count, total = tf.Variable(0, name="count"), tf.Variable([1.0, 2.0], name="total")

        def function(x):
            for _ in tf.range(3):
                total.assign_add(x * total)
            if x[0] > 0:
                count.assign_add(1)
            return total * 2

        self.check_calls(function, [count, total], *np.float32([[1, 2], [-0.5, 1], [0.1, 0]]))

    def test_layer_normalization_is_not_training_mode(self):
        import tf_keras

        for layer, trains in (("LayerNormalization", False), ("BatchNormalization", True)):
            x = tf_keras.Input((3, 5, 4))
            model = tf_keras.Model(x, getattr(tf_keras.layers, layer)()(x, training=True))
            model.save(self.folder / layer)
            notes = self.report("run", self.folder / layer, "--pipeline", "cse")["notes"]
            self.assertEqual("Ops of training mode" in " ".join(notes), trains, notes)

    def test_dropout_left_on_gets_the_python_fix(self):
        import keras

        x = keras.Input((4,), batch_size=1)
        keras.Model(x, keras.layers.Dropout(0.5)(x, training=True)).export(
            self.folder / "model", verbose=False
        )
        report = self.report("run", self.folder / "model", "--preset", "to-hlo")
        self.assertRegex(" ".join(report["notes"]), "seed_generator.*training=False")


if __name__ == "__main__":
    unittest.main()
