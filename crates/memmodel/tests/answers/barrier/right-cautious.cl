// RIGHT: the array is cleared first, with more barriers and fences than it needs
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

__kernel void reverse(__global int *out, __global const int *in)
{
    volatile __local int shared[GROUP_SIZE];
    size_t slot = get_local_id(0);
    shared[slot] = 0;
    SYNC;
    shared[slot] = in[get_global_id(0)];
    SYNC;
    int value = shared[GROUP_SIZE - 1 - slot];
    SYNC;
    out[get_global_id(0)] = value;
}
