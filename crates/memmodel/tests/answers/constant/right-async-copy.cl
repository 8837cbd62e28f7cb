// RIGHT: the tile is cleared, and async_work_group_copy brings the part that exists
#define RADIUS 4
#define LENGTH (GROUP_SIZE + 2 * RADIUS)

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int tile[LENGTH];
    int i = get_global_id(0), slot = get_local_id(0);
    for (int at = slot; at < LENGTH; at += GROUP_SIZE)
        tile[at] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    int origin = (int)get_group_id(0) * GROUP_SIZE - RADIUS;
    int from = max(origin, 0), to = min(origin + LENGTH, n);
    if (from < to) {
        event_t e = async_work_group_copy(tile + (from - origin), in + from, to - from, 0);
        wait_group_events(1, &e);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = 0;
    for (int k = 2 * RADIUS; k >= 0; k--)
        sum += filter[k] * tile[slot + k];
    if (i < n)
        out[i] = sum;
}
