"""Leans on the C library: worker threads, a fault, and a second runtime in a forked child."""

import contextlib
import os
import time

import numpy as np
import pyopencl as cl

SOURCE = "kernel void k(global float *a) { a[get_global_id(0)] = sin((float)get_global_id(0)); }"


def job() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build().k
    result = np.zeros(1 << 20, np.float32)
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, result.nbytes)
    with contextlib.suppress(cl.Error):
        kernel(queue, result.shape, None, None).wait()
        raise AssertionError("a store through a null pointer succeeded")
    # With no thread waiting, the pool's own must notice the launch.
    event = kernel(queue, result.shape, None, buffer)
    while event.command_execution_status > 0:
        time.sleep(0.01)
    cl.enqueue_copy(queue, result, buffer)
    np.testing.assert_allclose(result, np.sin(np.arange(result.size)), atol=1e-6)


job()
if os.fork() == 0:
    job()
    os._exit(0)
assert os.wait()[1] == 0
print(f"{os.confstr('CS_GNU_LIBC_VERSION')}: parent and child agree")
