// WRONG (incomplete): the global load reverses, each item reads back its own slot, and there is no barrier
__kernel void reverse(__global int *out, __global const int *in)
{
    __local int shared[GROUP_SIZE];
    int l = get_local_id(0), base = get_group_id(0) * GROUP_SIZE;
    shared[l] = in[base + GROUP_SIZE - 1 - l];
    out[base + l] = shared[l];
}
