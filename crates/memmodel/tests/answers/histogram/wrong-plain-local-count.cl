// WRONG (race or wrong_result): the local bins are counted without atomics
#define BINS 256

__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    __local int own[BINS];
    for (int b = get_local_id(0); b < BINS; b += get_local_size(0))
        own[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        own[in[i]]++;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = get_local_id(0); b < BINS; b += get_local_size(0))
        atomic_add(&bins[b], own[b]);
}
