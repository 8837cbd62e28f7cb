// WRONG (incomplete): each item starts at a different tap, so the filter is no broadcast
#define RADIUS 4
#define TAPS (2 * RADIUS + 1)

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int tile[GROUP_SIZE + 2 * RADIUS];
    int i = get_global_id(0), l = get_local_id(0);
    for (int t = l; t < GROUP_SIZE + 2 * RADIUS; t += GROUP_SIZE) {
        int j = i - l + t - RADIUS;
        tile[t] = j >= 0 && j < n ? in[j] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int step = 0; step < TAPS; step++) {
        int k = (l + step) % TAPS;
        sum += filter[k] * tile[l + k];
    }
    if (i < n)
        out[i] = sum;
}
