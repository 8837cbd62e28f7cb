// WRONG (incomplete): the tile has no halo, and is loaded again for every tap
__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int tile[GROUP_SIZE];
    int i = get_global_id(0), l = get_local_id(0), sum = 0;
    for (int k = 0; k < 9; k++) {
        int j = i + k - 4;
        tile[l] = j >= 0 && j < n ? in[j] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += filter[k] * tile[l];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n)
        out[i] = sum;
}
