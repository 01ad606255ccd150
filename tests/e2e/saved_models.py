"""Imports TensorFlow quietly, and saves a function as a SavedModel. Take `tf` from here."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import tensorflow as tf

tf.get_logger().setLevel("ERROR")


def save_function(
    path: Path,
    function: Callable,
    *specs: Any,
    state: Any = None,
    autograph: bool = True,
    **named: Any,
) -> Any:
    """`state` holds the variables that the function uses. Returns the concrete function."""
    root = tf.Module()
    root.state = state
    concrete = tf.function(function, autograph=autograph).get_concrete_function(*specs, **named)
    tf.saved_model.save(root, str(path), concrete)
    return concrete
