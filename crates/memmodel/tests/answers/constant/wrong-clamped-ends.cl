// WRONG (wrong_result): elements outside the array repeat its ends, and do not count as zero
#define RADIUS 4

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int tile[GROUP_SIZE + 2 * RADIUS];
    int i = get_global_id(0), l = get_local_id(0);
    for (int t = l; t < GROUP_SIZE + 2 * RADIUS; t += GROUP_SIZE)
        tile[t] = in[clamp(i - l + t - RADIUS, 0, n - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += filter[k] * tile[l + k];
    if (i < n)
        out[i] = sum;
}
