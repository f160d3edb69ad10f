"""Compares PyOpenCL's array library with NumPy. Prints the name of each check that holds."""

import sys
import warnings
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, clmath, clrandom, scan

FULL = "--full" in sys.argv
SIZES = [1, 37, 4096, 100_003, 3_000_001] if FULL else [10_007]
REALS = [np.float32, np.float64] if FULL else [np.float32]
INTEGERS = [np.int32, np.uint32, np.int64] if FULL else [np.int32]
FUNCTIONS = ["exp", "sin"]
if FULL:
    FUNCTIONS += ["log", "sqrt", "cos", "tan", "tanh", "sinh", "cosh", "log10", "floor", "ceil", "fabs"]

warnings.simplefilter("error", cl.CompilerWarning)
context = cl.Context(dev_type=cl.device_type.CPU)
queue = cl.CommandQueue(context)
generator = np.random.default_rng(7)


def sample(size: int, dtype: Any) -> tuple[Any, Any]:  # noqa: ANN401
    """The same positive numbers on the host and on the device."""
    scale = 1.25 if dtype in REALS else 1000
    host = ((generator.random(size) + 0.01) * scale).astype(dtype)
    return host, cla.to_device(queue, host)


def tolerance(dtype: type) -> float:
    return float(8 * np.finfo(dtype).eps)


def arrays(size: int) -> None:
    for dtype in REALS:
        (a, device_a), (b, device_b) = sample(size, dtype), sample(size, dtype)
        assert_allclose((2 * device_a + device_b / device_a).get(), 2 * a + b / a, rtol=tolerance(dtype))
        for name in FUNCTIONS:
            assert_allclose(
                getattr(clmath, name)(device_a).get(), getattr(np, name)(a), rtol=tolerance(dtype)
            )
    for dtype in INTEGERS:
        a, device_a = sample(size, dtype)
        assert_array_equal((device_a * device_a).get(), a * a)
        indices = generator.permutation(size).astype(np.int32)
        assert_array_equal(cla.take(device_a, cla.to_device(queue, indices)).get(), a[indices])


def reductions(size: int) -> None:
    for dtype in REALS:
        a, device_a = sample(size, dtype)
        assert_allclose(cla.dot(device_a, device_a).get(), np.sum(np.float64(a) ** 2), rtol=1e-4)
    for dtype in INTEGERS:
        a, device_a = sample(size, dtype)
        assert_array_equal(cla.sum(device_a).get(), a.sum(dtype=dtype))
        if FULL:
            assert_array_equal([cla.min(device_a).get(), cla.max(device_a).get()], [a.min(), a.max()])


def scans(size: int) -> None:
    for dtype in INTEGERS:
        a, device_a = sample(size, dtype)
        sums = np.cumsum(a, dtype=dtype)
        assert_array_equal(scan.InclusiveScanKernel(context, dtype, "a+b", "0")(device_a.copy()).get(), sums)
        if FULL:
            exclusive = scan.ExclusiveScanKernel(context, dtype, "a+b", "0")
            assert_array_equal(exclusive(device_a.copy()).get(), sums - a)
            kept, count, _ = algorithm.copy_if(device_a, "ary[i] > 300")
            assert_array_equal(kept.get()[: count.get()], a[a > 300])


def radix_sort(size: int) -> None:
    a, device_a = sample(size, np.int32)
    sort = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    (result,), _ = sort(device_a, key_bits=10)
    assert_array_equal(result.get(), np.sort(a))


def random_numbers(size: int) -> None:
    size = max(size, 10_000)
    margin = 5 / np.sqrt(size)  # five standard errors, or more
    for kind in [clrandom.PhiloxGenerator, clrandom.ThreefryGenerator][: 2 if FULL else 1]:
        for dtype in REALS:
            uniform = kind(context, seed=1).uniform(queue, size, dtype).get()
            assert_array_equal(kind(context, seed=1).uniform(queue, size, dtype).get(), uniform)
            assert_allclose(np.sort(uniform), np.linspace(0, 1, size), atol=margin / 2)
            normal = kind(context, seed=2).normal(queue, size, dtype).get()
            assert_allclose([normal.mean(), normal.std()], [0, 1], atol=margin)


for check in [arrays, reductions, scans, radix_sort, random_numbers]:
    for n in SIZES:
        check(n)
    print(check.__name__)
