// WRONG (race or wrong_result): the last rounds trust a warp to run in step, and have no barrier
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    volatile __local int sdata[GROUP_SIZE];
    int i = get_global_id(0), tid = get_local_id(0);
    sdata[tid] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = GROUP_SIZE / 2; s > 0; s >>= 1) {
        if (tid < s)
            sdata[tid] += sdata[tid + s];
        if (s > 32)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (tid == 0)
        sums[get_group_id(0)] = sdata[0];
}
