"""Prints the cores on which Heddle's workers may run in this process."""

import os
from pathlib import Path

import pyopencl as cl

context = cl.Context(dev_type=cl.device_type.CPU)
queue = cl.CommandQueue(context)
done = cl.Program(context, "kernel void idle() {}").build().idle(queue, (1 << 20,), None)
while done.command_execution_status > 0:  # a wait would run the kernel on this thread
    os.sched_yield()

workers = [task for task in Path("/proc/self/task").iterdir() if "heddle" in (task / "comm").read_text()]
cores = {core for task in workers for core in os.sched_getaffinity(int(task.name))}
os.write(1, "".join(f"{core}\n" for core in cores).encode())
