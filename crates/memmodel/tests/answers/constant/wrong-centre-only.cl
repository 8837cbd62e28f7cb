// WRONG (incomplete): the tile serves the centre tap, and the other eight read global memory
#define RADIUS 4

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int tile[GROUP_SIZE + 2 * RADIUS];
    int i = get_global_id(0), l = get_local_id(0);
    tile[l + RADIUS] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i >= n)
        return;
    int sum = filter[RADIUS] * tile[l + RADIUS];
    for (int d = 1; d <= RADIUS; d++) {
        if (i - d >= 0) sum += filter[RADIUS - d] * in[i - d];
        if (i + d < n) sum += filter[RADIUS + d] * in[i + d];
    }
    out[i] = sum;
}
