// Lab "barrier": reverse the elements of each work-group, by way of local memory.
// This kernel is right on some devices on some days. Find out why, and mend it.
// Check it with: memmodel check barrier barrier.cl
#ifndef GROUP_SIZE
#define GROUP_SIZE 256 // the checker defines it, and may choose a smaller one
#endif

__kernel void reverse(__global int *out, __global const int *in)
{
    __local int shared[GROUP_SIZE];
    size_t slot = get_local_id(0);

    shared[slot] = in[get_global_id(0)];
    out[get_global_id(0)] = shared[GROUP_SIZE - 1 - slot];
}
