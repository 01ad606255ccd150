"""Writes cases as GraphDefs. Their runtime is TensorFlow's kernels, or XLA, which we follow."""

from collections.abc import Callable, Sequence
from inspect import signature

import numpy as np
from cases import Case, Format
from saved_models import tf
from tensorflow_ops import GENERATORS


def apply(case: Case, inputs: Sequence) -> list:
    values = dict(zip(case.inputs, map(tf.convert_to_tensor, inputs), strict=True))
    values |= {tensor: tf.constant(tensor.feeds[0]) for tensor in case.constants}
    for node in case.nodes:
        op = getattr(tf.raw_ops, node.op)
        operands = tf.nest.map_structure(values.get, list(node.inputs))
        arguments = dict(zip(signature(op).parameters, operands, strict=False)) | node.attributes
        results = tf.nest.flatten(op(**arguments, name=case.prefix))
        values |= dict(zip(node.outputs, results, strict=False))
    return [values[tensor] for tensor in case.outputs]


def write(cases: Sequence[Case]) -> bytes:
    with tf.Graph().as_default() as graph:
        for case in cases:
            inputs = [tf.compat.v1.placeholder(t.dtype, t.shape, t.name) for t in case.inputs]
            for tensor, value in zip(case.outputs, apply(case, inputs), strict=True):
                tf.identity(value, tensor.name)
    return graph.as_graph_def().SerializeToString()


def options(cases: Sequence[Case]) -> list[str]:
    inputs = [f"--input={tensor.name}" for case in cases for tensor in case.inputs]
    return inputs + [f"--output={tensor.name}" for case in cases for tensor in case.outputs]


def kernels(case: Case) -> Callable:
    return lambda inputs: [np.asarray(output) for output in apply(case, inputs)]


def xla(case: Case) -> Callable:
    compiled = tf.function(lambda inputs: apply(case, inputs), jit_compile=True, autograph=False)
    return lambda inputs: [np.asarray(output) for output in compiled(inputs)]


FORMAT = Format(GENERATORS, ".pb", write, kernels, xla, either_counts=True, options=options)
