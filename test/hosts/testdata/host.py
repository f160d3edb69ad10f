"""Habits of Python programs. The argument names one; it prints ok when all went well."""

import ctypes
import faulthandler
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl

SOURCE = "kernel void scale(global int *a, int k) { a[get_global_id(0)] = k * get_global_id(0); }"


def job(seed: int, stray: bool = False) -> bool:
    context = cl.Context(dev_type=cl.device_type.CPU)
    queue = cl.CommandQueue(context)
    values = np.empty(4096, np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)
    scale = cl.Program(context, SOURCE).build().scale
    scale(queue, values.shape, None, None if stray else buffer, np.int32(seed)).wait()
    cl.enqueue_copy(queue, values, buffer)
    return bool((values == seed * np.arange(values.size)).all())


def stray_store_fails() -> bool:
    try:
        job(1, stray=True)
    except cl.Error:
        return job(2)
    return False


def threads() -> bool:
    with ThreadPoolExecutor(8) as pool:
        return all(pool.map(job, range(16)))


def pool_after_use(method: str) -> bool:
    before = job(1)
    with multiprocessing.get_context(method).Pool(2) as pool:
        return before and all(pool.map(job, range(4))) and job(2)


def faulthandler_before() -> bool:
    faulthandler.enable()
    return job(1) and stray_store_fails()


def faulthandler_after() -> bool:
    before = job(1)
    faulthandler.enable()
    return before and job(2) and stray_store_fails()


def own_crash() -> bool:
    faulthandler.enable()
    job(1)
    return not ctypes.string_at(8)


def interrupt() -> bool:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.setpgid(0, 0)
    job(1)
    try:
        os.killpg(0, signal.SIGINT)  # as a terminal does, so the compiler may get it too
        signal.pause()
    except KeyboardInterrupt:
        context = cl.Context(dev_type=cl.device_type.CPU)
        return cl.Program(context, "kernel void after() {}").build().num_kernels == 1 and job(2)
    return False


def blocked_signal() -> bool:
    job(1)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    os.kill(os.getpid(), signal.SIGTERM)
    return signal.sigwait([signal.SIGTERM]) == signal.SIGTERM


def children_ignored() -> bool:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    return job(1) and subprocess.check_output(["echo", "child"]) == b"child\n"


HABITS = {
    "threads": threads,
    "fork": lambda: pool_after_use("fork"),
    "spawn": lambda: pool_after_use("spawn"),
    "faulthandler-before": faulthandler_before,
    "faulthandler-after": faulthandler_after,
    "own-crash": own_crash,
    "interrupt": interrupt,
    "blocked-signal": blocked_signal,
    "children-ignored": children_ignored,
}

if __name__ == "__main__":
    signal.alarm(120)  # a hang ends as a failure
    print("ok" if HABITS[sys.argv[1]]() else "wrong")
