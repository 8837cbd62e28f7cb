// A plain, right kernel. Its output is what every answer must give.
__kernel void blur(__global float *out, __global const float *in, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = (in[max(i - 1, 0)] + in[i] + in[min(i + 1, n - 1)]) / 3;
}
