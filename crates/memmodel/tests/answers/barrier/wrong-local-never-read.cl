// WRONG (incomplete): local array and barrier are there, but the output comes from global memory
__kernel void reverse(__global int *out, __global const int *in)
{
    __local int shared[GROUP_SIZE];
    size_t i = get_global_id(0), slot = get_local_id(0);
    shared[slot] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = in[i - slot + (GROUP_SIZE - 1 - slot)];
}
