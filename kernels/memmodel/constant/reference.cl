// Each output straight from global memory, without the terms beyond the array's ends.
__kernel void convolve(__global int *out, __global const int *in, __constant int *filter, int n)
{
    int i = get_global_id(0), sum = 0;
    if (i >= n)
        return;
    for (int at = max(i - 4, 0); at <= min(i + 4, n - 1); at++)
        sum += filter[at - i + 4] * in[at];
    out[i] = sum;
}
