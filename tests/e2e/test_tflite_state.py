"""A TFLite model keeps its state from call to call, as it does in the interpreter."""

import unittest
import warnings

import numpy as np
from tflite_files import tf
from tflite_models import TfliteTest


class State(TfliteTest):
    def assert_calls_agree(self, content, calls, states, tolerance=0.0):
        warnings.simplefilter("ignore", UserWarning)
        kernels = tf.lite.experimental.OpResolverType.BUILTIN_REF
        interpreter = tf.lite.Interpreter(
            model_content=content, experimental_op_resolver_type=kernels
        )
        interpreter.allocate_tensors()
        program, state, answers = self.compile(self.write("model.tflite", content)), [], []
        for x in calls:
            interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
            interpreter.invoke()
            answers.append(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))
            output, *state = self.execute(program, x, *state)
            self.assertEqual(len(state), states)
            self.assert_outputs([output], answers[-1:], tolerance)
        self.assertFalse(np.array_equal(answers[0], answers[1]), "the state makes no difference")

    def test_a_fused_lstm_in_float_hybrid_and_in_integers(self):
        import tf_keras as keras

        keras.utils.set_random_seed(0)
        x = keras.Input((4, 40), batch_size=2)
        model = keras.Model(x, keras.layers.LSTM(32, return_sequences=True)(x))
        converter = tf.lite.TFLiteConverter.from_keras_model(model)
        calls = [self.floats(2, 4, 40)] * 3
        self.assert_calls_agree(converter.convert(), calls, 2, 1e-5)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        self.assert_calls_agree(converter.convert(), calls, 2, 1e-5)
        converter.representative_dataset = lambda: ([self.floats(2, 4, 40)] for _ in range(9))
        self.assert_calls_agree(converter.convert(), calls, 2)
        listing = self.stepwell("inspect", self.folder / "model.tflite").stdout.lower()
        self.assertIn("unidirectional_sequence_lstm", listing)

    def test_a_variable_is_known_by_its_container_too(self):
        def handle(container):
            return f"""%{container} = "tfl.var_handle"() <{{container = "{container}",
                shared_name = "v"}}> : () -> tensor<!tf_type.resource>"""

        program = self.compile(f"""
          !r = tensor<!tf_type.resource>
          !v = tensor<2xf32>
          func.func private @start() {{
            {handle("a")} {handle("b")}
            %one = "tfl.pseudo_const"() <{{value = dense<1.0> : !v}}> : () -> !v
            %ten = "tfl.pseudo_const"() <{{value = dense<10.0> : !v}}> : () -> !v
            "tfl.assign_variable"(%a, %one) : (!r, !v) -> ()
            "tfl.assign_variable"(%b, %ten) : (!r, !v) -> ()
            return
          }}
          func.func @main(%x: !v) -> !v {{
            "tfl.call_once"() <{{session_init_function = "start"}}> : () -> ()
            {handle("a")} {handle("b")}
            "tfl.assign_variable"(%b, %x) : (!r, !v) -> ()
            %y = "tfl.read_variable"(%a) : (!r) -> !v
            return %y : !v
          }}""")
        x = self.floats(2)
        self.assert_outputs(self.execute(program, x), [np.float32([1, 1]), x])


if __name__ == "__main__":
    unittest.main()
