// RIGHT: each group takes one slice of the input, and starts its merge at a different bin
__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    volatile __local int h[256];
    int l = get_local_id(0), size = get_local_size(0), g = get_group_id(0);
    int slice = (n + get_num_groups(0) - 1) / get_num_groups(0), end = min(n, (g + 1) * slice);
    for (int b = l; b < 256; b += size)
        atomic_xchg(&h[b], 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = g * slice + l; i < end; i += size)
        atomic_inc(&h[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = l; b < 256; b += size) {
        int bin = (b + 32 * g) & 255;
        atomic_add(&bins[bin], h[bin]);
    }
}
