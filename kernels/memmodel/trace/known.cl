// The tracer must count this kernel right before it is trusted. It runs as two groups of 64, so
// each line is executed by four warps. The check knows the lines by their numbers.
__constant int weights[4] = {3, 5, 7, 11};

__kernel void known(__global int *total, __global const int2 *pairs)
{
    __local int tile[128];
    uint slot = get_local_id(0);
    int sum = 0;

    // Every other word: 8 sectors a request, and two items on each of half the banks.
    tile[2 * slot] = ((__global const int *)pairs)[2 * get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    // Odd items read in one round and even items in the next: two requests, with no conflict.
    for (uint round = 0; round < get_num_groups(0); round++)
        if (slot % 2 == round) sum += tile[slot & ~1u];
    sum *= weights[slot % 4];           // four different words
    atomic_add(total, sum);             // 32 items on one address
}
