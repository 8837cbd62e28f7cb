// Each group counts in bins of its own, and goes to global memory once for each bin.
#define BINS 256

__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    __local int own[BINS];
    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        own[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&own[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        atomic_add(&bins[bin], own[bin]);
}
