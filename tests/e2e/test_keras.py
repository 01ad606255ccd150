"""Keras files open through Keras, validate against it, and run none of their own code."""

import json
import unittest
import zipfile

import keras
import tf_keras
from commands import CommandTest


def two_towers(library):
    image, extra = library.Input((6, 6, 2), name="image"), library.Input((3,), name="extra")
    x = library.layers.Conv2D(4, 3, activation="relu")(image)
    x = library.layers.Flatten()(library.layers.BatchNormalization()(x))
    x = library.layers.Concatenate()([library.layers.Dropout(0.5)(x), extra * 2.0])
    scores = library.layers.Dense(3, activation="softmax", name="scores")(x)
    return library.Model([image, extra], [scores, library.layers.Dense(1, name="size")(x)])


class KerasFiles(CommandTest):
    def saved(self, model, name):
        model.save(self.folder / name)
        return self.folder / name

    def test_both_versions_validate_against_keras(self):
        for library, name in (keras, "three.keras"), (tf_keras, "two.h5"):
            report = self.report("validate", self.saved(two_towers(library), name))
            self.assertEqual(report["reference"], "Keras")
            self.assertEqual(report["verdict"], "pass")
            names = {output["name"] for output in report["outputs"]}
            self.assertEqual(names, {"scores", "size"})

    def test_a_lambda_is_refused_by_name_and_not_run(self):
        mark = self.folder / "ran"
        touch = eval(f"lambda x: (open({str(mark)!r}, 'w').close(), x)[1]")
        layers = [tf_keras.Input((2,)), tf_keras.layers.Lambda(touch, name="sneaky")]
        model = self.saved(tf_keras.Sequential(layers), "m.h5")
        mark.unlink()
        self.assert_refused(["inspect", model], "Lambda 'sneaky'", "load_model(FILE")
        self.assertFalse(mark.exists())

    def test_a_configuration_may_name_no_other_module(self):
        model = self.saved(keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)]), "m.keras")
        with zipfile.ZipFile(model) as old, zipfile.ZipFile(self.folder / "n.keras", "w") as new:
            config = json.loads(old.read("config.json"))
            config["config"]["layers"][1] |= {"module": "mine", "class_name": "Attention2"}
            for name in old.namelist():
                new.writestr(name, json.dumps(config) if name == "config.json" else old.read(name))
        self.assert_refused(["inspect", self.folder / "n.keras"], "Attention2")

    def test_the_loss_of_an_inner_model_is_never_made(self):
        inner = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
        inner.compile("adam", lambda wanted, got: got - wanted)
        model = self.saved(keras.Sequential([keras.Input((2,)), inner]), "m.keras")
        self.assertEqual(self.report("validate", model)["verdict"], "pass")

    def test_without_keras_the_advice_says_how_to_export(self):
        model = self.saved(keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)]), "m.keras")
        lacking = self.script("python", "exit 3")
        self.assert_refused(["run", model, "--python", lacking], ".export(FOLDER)", "--python")


if __name__ == "__main__":
    unittest.main()
