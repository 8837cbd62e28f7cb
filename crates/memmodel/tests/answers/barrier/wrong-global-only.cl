// WRONG (incomplete): avoids the race by leaving local memory out
__kernel void reverse(__global int *out, __global const int *in)
{
    size_t first = get_group_id(0) * GROUP_SIZE, slot = get_local_id(0);
    out[first + slot] = in[first + GROUP_SIZE - 1 - slot];
}
