// Every work-item reads the same filter entry at the same time, which is what constant memory is
// built for. The input goes through a local tile with a halo, so the edges are tested only once.
#ifndef GROUP_SIZE
#define GROUP_SIZE 256 // the checker defines it, and may choose a smaller one
#endif
#define RADIUS 4

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int tile[GROUP_SIZE + 2 * RADIUS];
    int i = get_global_id(0), slot = get_local_id(0);

    // The tile is longer than the group, so the first few items load twice.
    for (int at = slot; at < GROUP_SIZE + 2 * RADIUS; at += GROUP_SIZE) {
        int source = i - slot - RADIUS + at;
        tile[at] = source >= 0 && source < n ? in[source] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += filter[k] * tile[slot + k];
    if (i < n)
        out[i] = sum;
}
