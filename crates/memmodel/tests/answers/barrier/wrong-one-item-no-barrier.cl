// WRONG (incomplete): item 0 does all the work, to do without a barrier
__kernel void reverse(__global int *out, __global const int *in)
{
    __local int shared[GROUP_SIZE];
    if (get_local_id(0) != 0)
        return;
    size_t first = get_global_id(0);
    for (int k = 0; k < GROUP_SIZE; k++)
        shared[k] = in[first + k];
    for (int k = 0; k < GROUP_SIZE; k++)
        out[first + k] = shared[GROUP_SIZE - 1 - k];
}
