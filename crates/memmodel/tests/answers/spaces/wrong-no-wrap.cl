// WRONG (out_of_bounds or wrong_result): the last three items read past the local array
#define GROUP_SIZE 64
__constant int factors[4] = {1, -1, 2, -2};

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __local int shared[GROUP_SIZE];
    size_t slot = get_local_id(0);
    shared[slot] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; k < 4; k++)
        sum += shared[slot + k];
    out[get_global_id(0)] = sum * factors[get_group_id(0) % 4];
}
