// WRONG (divergent_barrier): the two halves of the group wait at different barriers
__kernel void reverse(__global int *out, __global const int *in)
{
    __local int lower[GROUP_SIZE / 2], upper[GROUP_SIZE / 2];
    int i = get_global_id(0), l = get_local_id(0), middle = GROUP_SIZE / 2;
    if (l < middle) {
        lower[l] = in[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = upper[middle - 1 - l];
    } else {
        upper[l - middle] = in[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = lower[GROUP_SIZE - 1 - l];
    }
}
