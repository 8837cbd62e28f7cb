// The worked answer. Leave this file out of what you hand to students.
#define GROUP_SIZE 256

__kernel void blur(__global float *out, __global const float *in, int n)
{
    __local float tile[GROUP_SIZE + 2];
    int i = get_global_id(0), slot = get_local_id(0);

    for (int at = slot; at < GROUP_SIZE + 2; at += GROUP_SIZE)
        tile[at] = in[clamp(i - slot + at - 1, 0, n - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (i < n)
        out[i] = (tile[slot] + tile[slot + 1] + tile[slot + 2]) / 3;
}
