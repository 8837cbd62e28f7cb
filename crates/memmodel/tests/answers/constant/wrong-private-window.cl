// WRONG (incomplete): the "tile" is private, so each element is still loaded nine times
#define RADIUS 4

__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    int i = get_global_id(0);
    int tile[2 * RADIUS + 1];
    for (int k = 0; k <= 2 * RADIUS; k++) {
        int j = i + k - RADIUS;
        tile[k] = j < 0 || j >= n ? 0 : in[j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += filter[k] * tile[k];
    if (i < n)
        out[i] = sum;
}
