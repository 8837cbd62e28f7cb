// RIGHT: the first and last RADIUS items of the group load the halo
#define RADIUS 4

int padded(__global const int *in, int i, int n) { return 0 <= i && i < n ? in[i] : 0; }

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int storage[GROUP_SIZE + 2 * RADIUS];
    __local int *tile = storage + RADIUS;
    int i = get_global_id(0), l = get_local_id(0);
    tile[l] = padded(in, i, n);
    if (l < RADIUS)
        tile[l - RADIUS] = padded(in, i - RADIUS, n);
    if (l >= GROUP_SIZE - RADIUS)
        tile[l + RADIUS] = padded(in, i + RADIUS, n);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i >= n)
        return;
    int sum = 0;
    for (int d = -RADIUS; d <= RADIUS; d++)
        sum += filter[d + RADIUS] * tile[l + d];
    out[i] = sum;
}
