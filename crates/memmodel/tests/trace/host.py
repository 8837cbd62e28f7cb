"""An ordinary pyopencl program that knows nothing of the tracer. With an argument, it never ends."""

import sys

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void every_other(global float *out, global const float *in, int spin) {
    out[get_global_id(0)] = in[2 * get_global_id(0)];
    while (spin) out[0]++;
}
"""


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    numbers = np.arange(2048, dtype=np.float32)
    halved = np.empty(1024, dtype=np.float32)
    source = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numbers)
    result = cl.Buffer(context, cl.mem_flags.READ_WRITE, halved.nbytes)
    kernel = cl.Program(context, SOURCE).build().every_other
    kernel(queue, (1024,), (128,), result, source, np.int32(len(sys.argv) - 1))
    cl.enqueue_copy(queue, halved, result)
    print("right" if (halved == numbers[::2]).all() else "wrong", "answer from numpy")


main()
