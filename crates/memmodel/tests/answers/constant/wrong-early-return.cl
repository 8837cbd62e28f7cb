// WRONG (divergent_barrier or uninitialised): items past the end return before the barrier
__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int tile[GROUP_SIZE + 8];
    int i = get_global_id(0), l = get_local_id(0);
    if (i >= n)
        return;
    tile[l + 4] = in[i];
    if (l == 0)
        for (int d = 1; d <= 4; d++)
            tile[4 - d] = i - d >= 0 ? in[i - d] : 0;
    if (l == GROUP_SIZE - 1 || i == n - 1)
        for (int d = 1; d <= 4; d++)
            tile[l + 4 + d] = i + d < n ? in[i + d] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; k < 9; k++)
        sum += filter[k] * tile[l + k];
    out[i] = sum;
}
