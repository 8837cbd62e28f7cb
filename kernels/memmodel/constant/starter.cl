// Lab "constant": out[i] is the sum of filter[k] * in[i + k - RADIUS], for k from 0 to 2 * RADIUS.
// Elements outside in[0] to in[n - 1] count as zero. There may be more work-items than elements.
// Check it with: memmodel check constant constant.cl
#ifndef GROUP_SIZE
#define GROUP_SIZE 256 // the checker defines it, and may choose a smaller one
#endif
#define RADIUS 4

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    int i = get_global_id(0);

    // Step 1: add the other eight terms. Mind both ends of the array.
    // Step 2: load the group's elements into local memory first, with a halo of RADIUS on each side.
    //         All items should still read the same entry of the filter at the same time.
    if (i < n)
        out[i] = filter[RADIUS] * in[i];
}
