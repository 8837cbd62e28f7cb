// WRONG (race or uninitialised or wrong_result): mem_fence does not wait for the other items
__kernel void reverse(__global int *out, __global const int *in)
{
    __local int shared[GROUP_SIZE];
    size_t slot = get_local_id(0);
    shared[slot] = in[get_global_id(0)];
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[GROUP_SIZE - 1 - slot];
}
