// WRONG (incomplete): the local bins are cleared and merged again for every row of elements
__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    __local int h[256];
    int l = get_local_id(0), size = get_local_size(0);
    for (int row = get_group_id(0) * size; row < n; row += get_global_size(0)) {
        for (int b = l; b < 256; b += size)
            h[b] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (row + l < n)
            atomic_inc(&h[in[row + l]]);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int b = l; b < 256; b += size)
            atomic_add(&bins[b], h[b]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
