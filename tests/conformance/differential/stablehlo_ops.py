"""Draws a case for each StableHLO op that lowers. Attributes and regions are text."""

from math import prod

import numpy as np
from cases import (
    ANY,
    BF16,
    INTEGERS,
    MODERATE,
    ORDERED,
    REALS,
    SIGNED,
    SUMMED,
    Case,
    Generators,
    Tensor,
    between,
    indices,
    is_float,
)

GENERATORS = Generators()
of = GENERATORS.of

NUMBERS = REALS * 2 + INTEGERS
ORDERABLE = [*NUMBERS, "?", "?"]
ALL = [*ORDERABLE, "c8"]


def element(dtype) -> str:
    dtype = np.dtype(dtype)
    named = {"bool": "i1", "bfloat16": "bf16", "complex64": "complex<f32>"}.get(dtype.name)
    return named or f"{dtype.kind.replace('u', 'ui')}{8 * dtype.itemsize}"


def type_of(tensor: Tensor) -> str:
    return f"tensor<{''.join(f'{size}x' for size in tensor.shape)}{element(tensor.dtype)}>"


def literal(tensor: Tensor) -> str:
    array = tensor.feeds[0]
    numbers = str(array.tolist()).lower() if array.dtype == bool else f'"0x{array.tobytes().hex()}"'
    return f"dense<{numbers if array.size else ''}> : {type_of(tensor)}"


def array(values, kind: str = "i64") -> str:
    listed = ", ".join(map(str, values)).lower()
    return f"array<{kind}{listed and ': '}{listed}>"


def pairs(values) -> str:
    return f"dense<{[list(pair) for pair in values]}> : tensor<{len(values)}x2xi64>"


def numbered(kind: str, **fields) -> str:
    return f"#stablehlo.{kind}<{', '.join(f'{k} = {v}' for k, v in fields.items() if v != [])}>"


def scalar(dtype) -> str:
    return f"tensor<{element(dtype)}>"


def combiner(op: str, dtype) -> str:
    kind, op = scalar(dtype), "or" if op == "add" and np.dtype(dtype).kind == "b" else op
    return f"""{{ ^bb0(%a: {kind}, %b: {kind}):
      %r = stablehlo.{op} %a, %b : {kind} stablehlo.return %r : {kind} }}"""


def comparator(direction: str, *dtypes, order: str = "") -> str:
    arguments = ", ".join(f"%{s}{n}: {scalar(t)}" for n, t in enumerate(dtypes) for s in "ab")
    kind = scalar(dtypes[0])
    return f"""{{ ^bb0({arguments}):
      %r = stablehlo.compare {direction}, %a0, %b0{order} : ({kind}, {kind}) -> tensor<i1>
      stablehlo.return %r : tensor<i1> }}"""


def emit(c: Case, inputs, shape=None, dtype=None, **attributes) -> Tensor:
    """The result is like the first operand, unless it is given otherwise."""
    result = c.tensor(dtype or inputs[0].dtype, inputs[0].shape if shape is None else shape)
    return c.add(c.op, inputs, [result], **attributes)


def anything(c: Case, low: int = 1, high: int = 4, empty: bool = True) -> Tensor:
    return c.input(c.pick(*ALL), c.shape(low, high, empty))


# Element-wise ops.


@of("cbrt ceil cosine exponential exponential_minus_one floor log log_plus_one logistic rsqrt")
@of("round_nearest_afz round_nearest_even sine sqrt tan tanh is_finite")
def function(c: Case):
    x = c.input(c.pick(*REALS, "c8"), c.shape())
    emit(c, [x], dtype="?" if c.op == "is_finite" else None)


@of("abs negate sign not popcnt count_leading_zeros real imag")
def unary(c: Case):
    x = c.input(c.pick(*ALL, "c8"), c.shape())
    emit(c, [x], dtype="f4" if x.dtype == "c8" and c.op in ("abs", "real", "imag") else None)


@of("add subtract multiply divide remainder maximum minimum and or xor atan2 complex power")
@of("shift_left shift_right_arithmetic shift_right_logical")
def binary(c: Case):
    dtype, shape = c.pick(*(["f4"] if c.op == "complex" else [*ALL, "?"])), c.shape()
    small = "shift" in c.op or (c.op == "power" and not is_float(dtype))
    operands = [c.input(dtype, shape), c.operand(dtype, shape, between(-3, 66) if small else ANY)]
    if c.op == "power" and small:
        # XLA reads only the exponent's lowest six bits.
        operands[1].feeds = [np.minimum(feed, 63).astype(dtype) for feed in operands[1].feeds]
    if (c.op, dtype) == ("add", "?"):
        # The specification says "or". This version of XLA turns it into "xor" on the way to HLO.
        operands[1], c.exact = c.input(dtype, shape), np.logical_or
    emit(c, operands, dtype="c8" if c.op == "complex" else None)


@of("compare")
def compare(c: Case):
    x, direction = anything(c, 0), c.pick("EQ", "NE", "LT", "LE", "GT", "GE")
    order = "#stablehlo<comparison_type TOTALORDER>" if x.dtype in REALS and c.chance() else None
    attributes = {"comparison_direction": f"#stablehlo<comparison_direction {direction}>"}
    emit(c, [x, c.input(x.dtype, x.shape)], dtype="?", compare_type=order, **attributes)


@of("convert")
def convert(c: Case):
    emit(c, [anything(c, 0)], dtype=c.pick(*ALL, *INTEGERS))


@of("bitcast_convert")
def bitcast(c: Case):
    x, target = c.input(c.pick(*NUMBERS), shape := c.shape()), np.dtype(c.pick(*INTEGERS))
    if target.itemsize < x.dtype.itemsize:
        shape = [*shape, x.dtype.itemsize // target.itemsize]
    elif target.itemsize > x.dtype.itemsize:
        x = c.input(x.dtype, [*shape, target.itemsize // x.dtype.itemsize])
    emit(c, [x], shape, target)


@of("clamp select")
def ternary(c: Case):
    x = c.input(c.pick(*ORDERABLE), c.shape())
    low, high = (c.operand(x.dtype, c.pick(x.shape, [])) for _ in "lh")
    choice = [c.input("?", c.pick(x.shape, [])), x, c.operand(x.dtype, x.shape)]
    emit(c, [low, x, high] if c.op == "clamp" else choice, x.shape, x.dtype)


@of("reduce_precision")
def reduce_precision(c: Case):
    bits = {"exponent_bits": f"{c.size(2, 9)} : i32", "mantissa_bits": f"{c.size(1, 12)} : i32"}
    emit(c, [c.input(c.pick(*REALS), c.shape())], **bits)


# Sums.


def product_types(c: Case):
    """Of the operands and of the result."""
    mixed = [("u1", "i4"), ("i1", "i4"), ("u1", "u4"), ("u2", "i8"), ("i1", "f4"), ("u1", "f4")]
    mixed += [("f2", "f4"), (BF16, "f4"), ("f4", "f8"), ("f4", "f2"), ("?", "i4")]
    return c.pick(*mixed) if c.chance(0.4) else [c.pick(*ALL)] * 2


@of("dot_general")
def dot(c: Case):
    (dtype, result), batch, summed = product_types(c), c.sizes(c.size(0, 2)), c.shape(0, 2)
    operands, numbers, shape = [], {}, list(batch)
    for side, make, values in (("lhs", c.input, SUMMED), ("rhs", c.operand, MODERATE)):
        sizes = batch + summed + c.sizes(c.size(0, 2), 1, 9)
        places = c.permutation(len(sizes)) if c.chance() else list(range(len(sizes)))
        own = [sizes[places.index(axis)] for axis in range(len(sizes))]
        numbers[f"{side}_batching_dimensions"] = places[: len(batch)]
        numbers[f"{side}_contracting_dimensions"] = places[len(batch) : len(batch + summed)]
        shape += [own[axis] for axis in sorted(places[len(batch + summed) :])]
        operands.append(make(dtype, own, values))
    c.sums(prod(summed))
    c.precision = dtype if dtype in REALS else None
    emit(c, operands, shape, result, dot_dimension_numbers=numbered("dot", **numbers))


@of("dot_general+long reduce+long")
def long_sum(c: Case):
    x = c.long_sum(c.pick("f4", "f2", BF16))
    c.exact = lambda x: x.astype("f8").sum(1)
    if c.op == "reduce":
        body = {"dimensions": array([1]), "regions": [combiner("add", x.dtype)]}
        return emit(c, [x, c.constant(0, x.dtype)], [2, 3], **body)
    numbers = numbered("dot", lhs_contracting_dimensions=[1], rhs_contracting_dimensions=[0])
    emit(c, [x, c.constant(np.ones(x.shape[1]), x.dtype)], [2, 3], dot_dimension_numbers=numbers)


def positions(size: int, window: int, stride: int, padding, base: int = 1, dilation: int = 1):
    room = (size - 1) * base + 1 + sum(padding) - (window - 1) * dilation - 1
    return max(room // stride + 1, 0)


@of("convolution convolution+depthwise")
def convolution(c: Case):
    (dtype, result), count = product_types(c), c.pick(1, 2, 2, 3)
    depthwise = "depthwise" in c.name
    groups, depth = (c.size(2, 4), 1) if depthwise else (c.pick(1, 1, 2), c.pick(1, 2, 5))
    batch_groups = 2 if groups == 1 and c.chance(0.2) else 1
    batch, features = c.size(1, 2), groups * batch_groups * c.size(1, 3)
    sizes, window = c.sizes(count, 5, 7), c.sizes(count, 1, 3)
    strides, bases, dilations = (c.sizes(count, 1, c.pick(1, 2)) for _ in range(3))
    padding = [c.sizes(2, *c.pick((0, 0), (0, 2), (-1, 2))) for _ in sizes]
    reversal = [c.chance() for _ in sizes]
    spatial = list(map(str, range(count)))
    made = list(map(positions, sizes, window, strides, padding, bases, dilations))
    layouts, shapes, usual = [], [], c.chance(0.6)
    for labels, shape in (
        (["b", *spatial, "f"], [batch * batch_groups, *sizes, depth * groups]),
        ([*spatial, "i", "o"], [*window, depth, features]),
        (["b", *spatial, "f"], [batch, *made, features]),
    ):
        order = range(count + 2) if usual else c.permutation(count + 2)
        layouts.append(f"[{', '.join(labels[axis] for axis in order)}]")
        shapes.append([shape[axis] for axis in order])
    c.sums(prod(window) * depth)
    c.precision = dtype if dtype in REALS else None
    emit(
        c,
        [c.input(dtype, shapes[0], SUMMED), c.operand(dtype, shapes[1], MODERATE)],
        shapes[2],
        result,
        dimension_numbers="#stablehlo.conv<{}x{}->{}>".format(*layouts),
        window_strides=array(strides),
        padding=pairs(padding),
        lhs_dilation=array(bases),
        rhs_dilation=array(dilations),
        window_reversal=c.pick(None, array(reversal, "i1")),
        feature_group_count=f"{groups} : i64",
        batch_group_count=f"{batch_groups} : i64",
    )


def reducer(c: Case):
    """The op, an input's type and values, and the identity, with which a fold must start."""
    op, dtype = c.pick("add", "add", "multiply", "maximum", "minimum", "or"), c.pick(*ORDERABLE)
    low, high = -np.inf, np.inf
    if not is_float(dtype):
        low, high = (False, True) if dtype == "?" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    start = {"maximum": low, "minimum": high, "multiply": 1}.get(op, 0)
    values = {"add": SUMMED, "multiply": between(-1, 1)}.get(op, ANY)
    return op, dtype, values, c.constant(start, dtype)


@of("reduce")
def reduce(c: Case):
    op, dtype, values, start = reducer(c)
    x = c.input(dtype, c.shape(1), values)
    axes = c.axes(len(x.shape), negative=False, fewest=0)
    shape = [size for axis, size in enumerate(x.shape) if axis not in axes]
    c.sums(prod(x.shape))
    emit(c, [x, start], shape, dimensions=array(axes), regions=[combiner(op, dtype)])


@of("dot_general+mixed")
def mixed_dot(c: Case):
    left, right, result = c.pick(
        ("u1", "i1", "i4"), ("i1", "u1", "i4"), ("f4", BF16, "f4"), ("i1", "f4", "f4")
    )
    numbers = numbered("dot", lhs_contracting_dimensions=[1], rhs_contracting_dimensions=[0])
    operands, c.floor = [c.input(left, [3, 9], MODERATE), c.operand(right, [9, 5], MODERATE)], 500
    emit(c, operands, [3, 5], result, dot_dimension_numbers=numbers)


@of("reduce_window")
def reduce_window(c: Case):
    op, dtype, values, start = reducer(c)
    # Channels-last images take the lowering's path for poolings.
    image = c.chance()
    sizes = c.sizes(c.pick(4, 5) if image else c.size(1, 3), 3, 6)
    slides = [not image or 0 < axis < len(sizes) - 1 for axis in range(len(sizes))]
    window, strides, dilations, bases = (
        [c.size(1, most) if slide else 1 for slide in slides]
        for most in (3, 2, c.pick(1, 2), c.pick(1, 1, 2))
    )
    padding = [c.sizes(2, *c.pick((0, 0), (0, 2), (-1, 1))) if s else [0, 0] for s in slides]
    c.sums(prod(window))
    emit(
        c,
        [c.input(dtype, sizes, values), start],
        list(map(positions, sizes, window, strides, padding, bases, dilations)),
        window_dimensions=array(window),
        window_strides=array(strides),
        base_dilations=array(bases),
        window_dilations=array(dilations),
        padding=pairs(padding),
        regions=[combiner(op, dtype)],
    )


@of("select_and_scatter")
def select_and_scatter(c: Case):
    x, c.floor = c.input(c.pick(*NUMBERS), c.sizes(c.size(1, 3), 3, 6), ORDERED), 8
    window, strides = (c.sizes(len(x.shape), 1, 3) for _ in "ws")
    padding = [c.sizes(2, 0, size - 1) for size in window]
    source = c.input(x.dtype, list(map(positions, x.shape, window, strides, padding)), MODERATE)
    attributes = {"window_dimensions": array(window), "window_strides": array(strides)}
    regions = [comparator(c.pick("GE", "LE"), x.dtype), combiner("add", x.dtype)]
    emit(
        c,
        [x, source, c.constant(0, x.dtype)],
        padding=pairs(padding),
        regions=regions,
        **attributes,
    )


@of("batch_norm_inference batch_norm_training")
def batch_norm(c: Case):
    x, c.floor = c.input(c.pick(*REALS), c.sizes(c.size(2, 4), 2, 6), MODERATE), 16
    axis = c.size(0, len(x.shape) - 1)
    kinds = [MODERATE] * 3 + [between(0.5, 4)]
    operands = [x, *(c.operand(x.dtype, [x.shape[axis]], values) for values in kinds)]
    attributes = {"epsilon": "0.01 : f32", "feature_index": f"{axis} : i64"}
    if c.op == "batch_norm_inference":
        return emit(c, operands, **attributes)
    outputs = [c.tensor(x.dtype, tensor.shape) for tensor in operands[:3]]
    c.add(c.op, operands[:3], outputs, **attributes)


@of("cholesky triangular_solve")
def linear_algebra(c: Case):
    size, dtype, c.floor = c.size(1, 5), c.pick("f4", "f8"), 8
    a = c.input(dtype, [2, size, size], between(-0.5, 0.5))
    a.feeds = [(m + m.swapaxes(1, 2) + size * np.eye(size)).astype(dtype) for m in a.feeds]
    flags = {name: c.pick("true", "false") for name in ("left_side", "unit_diagonal")}
    if c.op == "cholesky":
        return emit(c, [a], lower="true")
    transposed = f"#stablehlo<transpose {c.pick('NO_TRANSPOSE', 'TRANSPOSE')}>"
    operands = [a, c.operand(dtype, a.shape, MODERATE)]
    emit(c, operands, lower=c.pick("true", "false"), transpose_a=transposed, **flags)


@of("fft")
def fourier(c: Case):
    kind, lengths = c.pick("FFT", "IFFT", "RFFT"), c.sizes(c.size(1, 2), 1, 12)
    x = c.input("f4" if kind == "RFFT" else "c8", [2, *lengths], MODERATE)
    shape = [*x.shape[:-1], lengths[-1] // 2 + 1] if kind == "RFFT" else x.shape
    c.sums(prod(lengths))
    emit(c, [x], shape, "c8", fft_type=f"#stablehlo<fft_type {kind}>", fft_length=array(lengths))


# Ops that move or make elements.


@of("transpose reverse reshape broadcast_in_dim")
def rearrangement(c: Case):
    x = anything(c)
    order = c.permutation(len(x.shape))
    shape = [x.shape[axis] for axis in order]
    if c.op == "transpose":
        emit(c, [x], shape, permutation=array(order))
    elif c.op == "reverse":
        emit(c, [x], dimensions=array(c.axes(len(order), negative=False)))
    elif c.op == "reshape":
        emit(c, [x], c.pick(shape, [prod(shape)], [1, *shape]))
    else:
        places = array([order.index(axis) + 1 for axis in range(len(order))])
        emit(c, [x], [2, *(3 if n == 1 else n for n in shape)], broadcast_dimensions=places)


@of("slice")
def slicing(c: Case):
    x = anything(c)
    starts, ends = zip(*(sorted(c.sizes(2, 0, size)) for size in x.shape), strict=True)
    steps = c.sizes(len(starts), 1, 3)
    shape = [len(range(*bounds)) for bounds in zip(starts, ends, steps, strict=True)]
    emit(
        c, [x], shape, start_indices=array(starts), limit_indices=array(ends), strides=array(steps)
    )


@of("pad")
def pad(c: Case):
    x = anything(c, empty=False)
    low, high = ([c.size(-(size > 2), 2) for size in x.shape] for _ in "lh")
    gaps = c.sizes(len(low), 0, c.pick(0, 2))
    shape = (np.add(low, high) + x.shape + np.subtract(x.shape, 1) * gaps).tolist()
    margins = {"edge_padding_low": array(low), "edge_padding_high": array(high)}
    emit(c, [x, c.operand(x.dtype, [])], shape, interior_padding=array(gaps), **margins)


@of("concatenate")
def concatenate(c: Case):
    parts = [anything(c)]
    shape = list(parts[0].shape)
    axis = c.size(0, len(shape) - 1)
    for shape[axis] in c.sizes(c.size(1, 3), 0, 5):
        parts.append(c.operand(parts[0].dtype, shape))
    shape[axis] = sum(part.shape[axis] for part in parts)
    emit(c, parts, shape, dimension=f"{axis} : i64")


@of("iota")
def iota(c: Case):
    x = c.input(c.pick(*NUMBERS, "c8"), [c.size(1, 3), c.pick(5, 200)], MODERATE)
    ramp = emit(c, [], x.shape, x.dtype, iota_dimension=f"{c.size(0, 1)} : i64")
    c.add("add", [ramp, x], [c.tensor(x.dtype, x.shape)])


def table(c: Case) -> Tensor:
    """Sometimes so long that an 8-bit index needs all its bits."""
    shape = c.shape(1, 3, empty=False)
    shape[0] = c.pick(shape[0], shape[0], 250)
    return c.input(c.pick(*ALL), shape, MODERATE)


def starts_into(c: Case, x: Tensor, dtype, shape) -> Tensor:
    return c.operand(dtype, shape, indices(-1, x.shape[0]))


@of("dynamic_slice dynamic_update_slice")
def dynamic_slice(c: Case):
    x, dtype = table(c), c.pick(*INTEGERS)
    # XLA clamps an update's start in the start's own type, and writes outside a longer tensor.
    if c.op == "dynamic_update_slice" and max(x.shape) > np.iinfo(dtype).max:
        dtype = "int32"
    sizes = [c.size(1, min(size, 9)) for size in x.shape]
    starts = [starts_into(c, x, dtype, []) for _ in sizes]
    if c.op == "dynamic_slice":
        emit(c, [x, *starts], sizes, slice_sizes=array(sizes))
    else:
        emit(c, [x, c.operand(x.dtype, sizes), *starts])


@of("gather scatter")
def gather(c: Case):
    x = table(c)
    rank, outer = len(x.shape), c.sizes(c.size(1, 2), 1, 3)
    batching = [rank - 1] if rank > 1 and c.chance(0.3) else []
    outer[: len(batching)] = [x.shape[axis] for axis in batching]
    indexed = c.axes(rank - len(batching), negative=False)
    dropped = sorted(axis for axis in indexed if c.chance())
    sizes = [1 if a in dropped + batching else c.size(1, min(n, 4)) for a, n in enumerate(x.shape)]
    window = [size for axis, size in enumerate(sizes) if axis not in dropped + batching]
    places = sorted(c.permutation(len(outer + window))[: len(window)])
    parts = iter(outer), iter(window)
    shape = [next(parts[axis in places]) for axis in range(len(outer + window))]
    vector = c.size(len(batching), len(outer))
    implicit = vector == len(outer) and len(indexed) == 1 and c.chance()
    own = outer if implicit else [*outer[:vector], len(indexed), *outer[vector:]]
    at = starts_into(c, x, c.pick(*INTEGERS), own)
    numbers = [places, dropped, batching, [0] * len(batching), indexed, vector]
    if c.op == "gather":
        names = "offset_dims collapsed_slice_dims operand_batching_dims start_indices_batching_dims"
        names += " start_index_map index_vector_dim"
        fields = numbered("gather", **dict(zip(names.split(), numbers, strict=True)))
        return emit(c, [x, at], shape, dimension_numbers=fields, slice_sizes=array(sizes))
    names = "update_window_dims inserted_window_dims input_batching_dims"
    names += " scatter_indices_batching_dims scatter_dims_to_operand_dims index_vector_dim"
    fields = numbered("scatter", **dict(zip(names.split(), numbers, strict=True)))
    regions, c.floor = [combiner(c.pick("add", "maximum", "multiply"), x.dtype)], 8
    operands = [x, at, c.operand(x.dtype, shape, MODERATE)]
    emit(c, operands, scatter_dimension_numbers=fields, regions=regions)


@of("sort")
def sort(c: Case):
    dtype = c.pick(*ORDERABLE)
    order = ", TOTALORDER" if is_float(dtype) and c.chance() else ""
    keys = c.input(dtype, c.shape(1, 3), ANY if order else ORDERED)
    operands = [keys, c.operand(c.pick(*SIGNED), keys.shape)]
    regions = [comparator(c.pick("LT", "GT"), dtype, operands[1].dtype, order=order)]
    outputs = [c.tensor(operand.dtype, operand.shape) for operand in operands]
    dimension = f"{c.axis(len(keys.shape))} : i64"
    c.add(c.op, operands, outputs, dimension=dimension, is_stable="true", regions=regions)


@of("map")
def mapping(c: Case):
    x = c.input(c.pick(*ORDERABLE), c.shape())
    regions = [combiner(c.pick("add", "maximum"), x.dtype)]
    operands = [x, c.operand(x.dtype, x.shape)]
    emit(c, operands, dimensions=array(range(len(x.shape))), regions=regions)


@of("case if")
def branch(c: Case):
    c.captured.append(x := c.input(c.pick(*NUMBERS), c.shape()))
    kind, name = type_of(x), f"%{x.name}"
    ops = ["add", "multiply", "subtract"][: 2 if c.op == "if" else 3]
    regions = [
        f"{{ %r = stablehlo.{op} {name}, {name} : {kind} stablehlo.return %r : {kind} }}"
        for op in ops
    ]
    choice = c.input("?" if c.op == "if" else "i4", [], indices(0, 2))
    emit(c, [choice], x.shape, x.dtype, regions=regions)


@of("while")
def loop(c: Case):
    x, count = (
        c.input(c.pick(*NUMBERS), c.shape(), SUMMED),
        c.input(c.pick(*INTEGERS), [], between(1, 4)),
    )
    kind, number = type_of(x), type_of(count)
    start = f"^bb0(%x: {kind}, %n: {number}): %one = stablehlo.constant dense<1> : {number}"
    regions = [
        f"""{{ {start} %go = stablehlo.compare GT, %n, %one : ({number}, {number}) -> tensor<i1>
          stablehlo.return %go : tensor<i1> }}""",
        f"""{{ {start} %m = stablehlo.subtract %n, %one : {number}
          %y = stablehlo.add %x, %x : {kind} stablehlo.return %y, %m : {kind}, {number} }}""",
    ]
    c.add(c.op, [x, count], [c.tensor(t.dtype, t.shape) for t in (x, count)], regions=regions)
