// The same reversal, straight from global memory.
__kernel void reverse(__global int *out, __global const int *in)
{
    size_t first = get_group_id(0) * get_local_size(0);
    out[get_global_id(0)] = in[first + get_local_size(0) - 1 - get_local_id(0)];
}
