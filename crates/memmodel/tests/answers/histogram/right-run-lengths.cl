// RIGHT: an item adds a run of equal values to its local bin with one atomic
#define BINS 256

__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    __local int own[BINS];
    for (int b = get_local_id(0); b < BINS; b += GROUP_SIZE)
        own[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    int last = 0, run = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        int value = in[i];
        if (run > 0 && value != last) {
            atomic_add(&own[last], run);
            run = 0;
        }
        last = value;
        run++;
    }
    if (run > 0)
        atomic_add(&own[last], run);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int b = get_local_id(0); b < BINS; b += GROUP_SIZE)
        atomic_add(&bins[b], own[b]);
}
