// One value's way through all four address spaces, in groups of 64.
#define GROUP_SIZE 64

// Constant memory: read-only, and the same for every work-item.
__constant int factors[4] = {1, -1, 2, -2};

// Global memory: the buffers, which the host and every work-item can reach.
__kernel void MemoryModel(__global int *out, __global const int *in)
{
    // Local memory: one copy for each work-group.
    __local int shared[GROUP_SIZE];
    size_t slot = get_local_id(0);
    shared[slot] = in[get_global_id(0)];

    // No item may read its neighbours' slots before they have been written.
    barrier(CLK_LOCAL_MEM_FENCE);

    // Private memory: one copy for each work-item.
    __private int sum = 0;
    for (size_t k = 0; k < 4; k++)
        sum += shared[(slot + k) % GROUP_SIZE];

    out[get_global_id(0)] = sum * factors[get_group_id(0) % 4];
}
