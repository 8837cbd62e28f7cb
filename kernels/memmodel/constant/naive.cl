// Everything comes from global memory: nine loads of the input and nine of the filter an element.
#define RADIUS 4

__kernel void convolve(__global int *out, __global const int *in, __global const int *filter, int n)
{
    int i = get_global_id(0), sum = 0;
    for (int k = -RADIUS; k <= RADIUS; k++)
        if (i + k >= 0 && i + k < n)
            sum += filter[k + RADIUS] * in[i + k];
    if (i < n)
        out[i] = sum;
}
