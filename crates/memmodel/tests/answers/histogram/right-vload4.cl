// RIGHT: the input is loaded four at a time, and the first items take the tail
#define EACH_BIN(b) for (int b = get_local_id(0); b < 256; b += get_local_size(0))

__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    __local int h[256];
    EACH_BIN(b) h[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int item = get_global_id(0);
    for (int q = item; q < n / 4; q += get_global_size(0)) {
        int4 v = vload4(q, in);
        atomic_inc(&h[v.x]);
        atomic_inc(&h[v.y]);
        atomic_inc(&h[v.z]);
        atomic_inc(&h[v.w]);
    }
    if (item < n % 4)
        atomic_inc(&h[in[n - 1 - item]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_BIN(b) atomic_add(&bins[b], h[b]);
}
