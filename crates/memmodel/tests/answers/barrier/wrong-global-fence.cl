// WRONG (race): the barrier fences global memory, but the exchange is in local memory
__kernel void reverse(__global int *out, __global const int *in)
{
    __local int shared[GROUP_SIZE];
    size_t slot = get_local_id(0);
    shared[slot] = in[get_global_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(0)] = shared[GROUP_SIZE - 1 - slot];
}
