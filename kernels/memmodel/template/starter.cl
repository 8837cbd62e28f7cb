// Lab "LAB_NAME": out[i] is the mean of in[i] and its two neighbours. At an end, the element itself
// stands in for the missing one. The answer below is right, but loads each element three times.
#define GROUP_SIZE 256

__kernel void blur(__global float *out, __global const float *in, int n)
{
    int i = get_global_id(0);

    // Step 1: copy the group's elements to local memory, with one more on each side, and wait.
    // Step 2: take the mean from there.
    if (i < n)
        out[i] = (in[max(i - 1, 0)] + in[i] + in[min(i + 1, n - 1)]) / 3;
}
