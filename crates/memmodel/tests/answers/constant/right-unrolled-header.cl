// RIGHT: nine taps written out in a noinline function in a header
#include "taps.h"

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local sample window[GROUP_SIZE + 8];
    int i = get_global_id(0), l = get_local_id(0);
    window[l] = SAMPLE(i - 4);
    if (l < 8)
        window[GROUP_SIZE + l] = SAMPLE(i - 4 + GROUP_SIZE);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n)
        out[i] = nine_taps(filter, &window[l]);
}
