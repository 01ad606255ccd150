"""Compares a program's output with a runtime's, element by element."""

import numpy as np
from cases import BF16, Case, is_float

TOLERANCES = {"float64": 1e-6, "float32": 1e-4, "float16": 4e-3, "bfloat16": 3e-2}
TOLERANCES |= {"complex64": 1e-4, "complex128": 1e-6}


def agreeing(case: Case, got: np.ndarray, want: np.ndarray) -> np.ndarray:
    """Which elements agree."""
    if got.shape != want.shape:
        return np.zeros(got.shape, bool)
    if not is_float(want.dtype):
        return np.asarray(abs(got.astype(object) - want.astype(object)) <= case.steps, bool)
    tolerance = max(TOLERANCES[np.dtype(case.precision or "f8").name], TOLERANCES[want.dtype.name])
    wide = "c16" if want.dtype.kind == "c" else "f8"
    with np.errstate(all="ignore"):
        return np.isclose(got.astype(wide), want.astype(wide), tolerance, tolerance * case.floor, 1)


def difference(case: Case, got: np.ndarray, want: np.ndarray, other: np.ndarray | None = None):
    """Empty if each element agrees with `want` or with `other`."""
    got = got.view(BF16) if want.dtype == BF16 and got.dtype.kind == "V" else got
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"is {got.dtype}{got.shape}, not {want.dtype}{want.shape}"
    wrong = ~agreeing(case, got, want)
    if other is not None:
        wrong &= ~agreeing(case, got, other)
    if not wrong.any():
        return ""
    at = np.flatnonzero(wrong)[:3]
    share = f"{wrong.sum()} of {wrong.size} elements"
    return f"has {got.ravel()[at]} for {want.ravel()[at]} at {at} ({share})"
