// DPC++ copies a file's variables into every module that it makes of the file, and may then give the
// host another copy than the kernel. So these have a file to themselves.
#include "features.h"

// The runtime keeps the first in USM. The others are variables of the program.
experimental::device_global<int[4]> in_usm;
using in_program = decltype(experimental::properties(experimental::device_image_scope));
experimental::device_global<int[4], in_program> weights;
experimental::device_global<long, in_program> total;

void device_globals(sycl::queue &q) {
    int first[4] = {1, 2, 3, 4}, second[2] = {100, 200}, read[4];
    long sum = -1;
    q.copy(total, &sum).wait();
    expect("before any kernel", sum, 0);
    q.copy(first, in_usm);
    q.memcpy(weights, second, sizeof second, sizeof(int));
    q.wait();
    for (int launch = 0; launch < 2; launch++)
        q.single_task([] {
             for (int i = 0; i < 4; i++)
                 total += in_usm[i] * weights[i]++;
         }).wait();
    q.copy(total, &sum), q.copy(weights, read);
    q.wait();
    expect("total", sum, 1610);
    expect("weight", read[2], 202);
}
