// WRONG (out_of_bounds or wrong_result): item 0 reads one slot past the array
__kernel void reverse(__global int *out, __global const int *in)
{
    __local int tmp[GROUP_SIZE];
    int t = get_local_id(0);
    tmp[t] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tmp[GROUP_SIZE - t];
}
