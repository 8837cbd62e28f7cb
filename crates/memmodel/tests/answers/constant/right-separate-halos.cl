// RIGHT: the two halos are local arrays of their own
#define RADIUS 4

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    __local int before[RADIUS], body[GROUP_SIZE], after[RADIUS];
    int i = get_global_id(0), l = get_local_id(0);
    body[l] = i < n ? in[i] : 0;
    if (l < RADIUS) {
        before[l] = i >= RADIUS && i - RADIUS < n ? in[i - RADIUS] : 0;
        after[l] = i + GROUP_SIZE < n ? in[i + GROUP_SIZE] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++) {
        int j = l + k - RADIUS;
        int value = j < 0 ? before[j + RADIUS] : j < GROUP_SIZE ? body[j] : after[j - GROUP_SIZE];
        sum += filter[k] * value;
    }
    if (i < n)
        out[i] = sum;
}
