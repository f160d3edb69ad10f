"""Computes the softmax of each row of a matrix with PyOpenCL, and compares it with NumPy's."""

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = """
// One work-group takes one row.
kernel void softmax(global const float *in, global float *out, int columns, local float *partial)
{
    int id = get_local_id(0), size = get_local_size(0);
    in += get_group_id(0) * columns;
    out += get_group_id(0) * columns;

    float sum = 0;
    for (int i = id; i < columns; i += size)
        sum += out[i] = exp(in[i]);
    partial[id] = sum;
    for (int step = size / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            partial[id] += partial[id + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = id; i < columns; i += size)
        out[i] /= partial[0];
}
"""
ROWS, COLUMNS, GROUP = 512, 1000, 64


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    softmax = cl.Program(context, SOURCE).build().softmax

    matrix = np.random.default_rng(1).standard_normal((ROWS, COLUMNS), dtype=np.float32)
    source = pyopencl.array.to_device(queue, matrix)
    result = pyopencl.array.empty_like(source)
    partial = cl.LocalMemory(GROUP * matrix.itemsize)
    done = softmax(queue, (ROWS * GROUP,), (GROUP,), source.data, result.data, np.int32(COLUMNS), partial)
    result.add_event(done)

    expected = np.exp(matrix) / np.exp(matrix).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(result.get(), expected, rtol=1e-5)
    print(f"{context.devices[0].platform.name} agrees with NumPy on {ROWS} rows")


if __name__ == "__main__":
    main()
