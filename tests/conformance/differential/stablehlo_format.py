"""Writes cases as StableHLO text, and runs them in XLA."""

from collections.abc import Callable, Sequence

import numpy as np
from cases import Case, Format
from saved_models import tf
from stablehlo_ops import GENERATORS, literal, type_of
from tensorflow.compiler.mlir.stablehlo import stablehlo
from tensorflow.compiler.tf2xla.python import xla


def listed(tensors, what: Callable) -> str:
    return ", ".join(map(what, tensors))


def name_of(tensor) -> str:
    return f"%{tensor.name}"


def text_of(cases: Sequence[Case]) -> str:
    inputs = [tensor for case in cases for tensor in case.inputs]
    outputs = [tensor for case in cases for tensor in case.outputs]
    arguments = listed(inputs, lambda tensor: f"{name_of(tensor)}: {type_of(tensor)}")
    lines = [f"func.func @main({arguments}) -> ({listed(outputs, type_of)}) {{"]
    for case in cases:
        lines += [f"{name_of(t)} = stablehlo.constant {literal(t)}" for t in case.constants]
        for node in case.nodes:
            attributes = dict(node.attributes)
            regions = ", ".join(attributes.pop("regions", []))
            lines.append(
                f'{listed(node.outputs, name_of)} = "stablehlo.{node.op}"'
                f"({listed(node.inputs, name_of)}) {regions and f'({regions})'}"
                f" {{{listed(attributes.items(), ' = '.join)}}}"
                f" : ({listed(node.inputs, type_of)}) -> ({listed(node.outputs, type_of)})"
                f' loc("{case.prefix}")'
            )
    lines += [f"return {listed(outputs, name_of)} : {listed(outputs, type_of)}", "}"]
    return "\n".join(lines)


def runtime(case: Case) -> Callable:
    module = stablehlo.serialize_portable_artifact_str(text_of([case]), "1.8.0")
    types, shapes = zip(*((t.dtype, t.shape) for t in case.outputs), strict=True)

    def call(inputs):
        return xla.call_module(
            inputs, version=9, module=module, Tout=types, Sout=shapes, platforms=["CPU"]
        )

    compiled = tf.function(call, jit_compile=True, autograph=False)
    return lambda inputs: [np.asarray(output) for output in compiled(inputs)]


FORMAT = Format(GENERATORS, ".mlir", lambda cases: text_of(cases).encode(), runtime)
