// RIGHT: item 0 clears the local bins and merges them
#define BINS 256

__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    __local int counts[BINS];
    bool leader = get_local_id(0) == 0;
    if (leader)
        for (int b = 0; b < BINS; b++)
            counts[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&counts[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (leader)
        for (int b = 0; b < BINS; b++)
            atomic_add(&bins[b], counts[b]);
}
