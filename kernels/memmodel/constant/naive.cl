// No tile: nine loads of the input for each element, and nine of the filter, from FILTER_SPACE.
#define RADIUS 4
#ifndef FILTER_SPACE
#define FILTER_SPACE __global const
#endif

__kernel void convolve(__global int *out, __global const int *in, FILTER_SPACE int *filter, int n)
{
    int i = get_global_id(0), sum = 0;
    for (int k = -RADIUS; k <= RADIUS; k++)
        if (i + k >= 0 && i + k < n)
            sum += filter[k + RADIUS] * in[i + k];
    if (i < n)
        out[i] = sum;
}
