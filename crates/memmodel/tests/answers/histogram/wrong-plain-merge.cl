// WRONG (race or wrong_result): the groups add to the global bins without atomics
__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    __local int h[256];
    int l = get_local_id(0), size = get_local_size(0);
    for (int b = l; b < 256; b += size)
        h[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&h[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = l; b < 256; b += size)
        bins[b] += h[b];
}
