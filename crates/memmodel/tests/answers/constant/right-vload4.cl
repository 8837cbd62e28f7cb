// RIGHT: the filter and the tile are read four at a time
__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int tile[GROUP_SIZE + 8];
    int l = get_local_id(0), first = get_group_id(0) * GROUP_SIZE;
    for (int t = l; t < GROUP_SIZE + 8; t += GROUP_SIZE)
        tile[t] = (uint)(first + t - 4) < (uint)n ? in[first + t - 4] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    int4 v = vload4(0, filter) * vload4(0, tile + l) + vload4(1, filter) * vload4(1, tile + l);
    if (first + l < n)
        out[first + l] = v.x + v.y + v.z + v.w + filter[8] * tile[l + 8];
}
