// RIGHT: async_work_group_copy fills the local array, and there is no barrier
#define GROUP_SIZE 64
__constant int factors[4] = {1, -1, 2, -2};

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __local int block[GROUP_SIZE];
    size_t group = get_group_id(0);
    event_t copied = async_work_group_copy(block, in + group * GROUP_SIZE, GROUP_SIZE, 0);
    wait_group_events(1, &copied);

    int sum = 0;
    for (int k = 0; k < 4; k++)
        sum += block[(get_local_id(0) + k) % GROUP_SIZE];
    out[get_global_id(0)] = sum * factors[group % 4];
}
