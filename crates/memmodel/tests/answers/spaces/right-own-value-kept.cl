// RIGHT: the item keeps its own value, and reads its three neighbours from local memory
#define GROUP_SIZE 64
__constant int table[4] = {1, -1, 2, -2};

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __local int s[GROUP_SIZE];
    int i = get_global_id(0), l = get_local_id(0);
    int sum = in[i];
    s[l] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 1; k < 4; k++)
        sum += s[l + k < GROUP_SIZE ? l + k : l + k - GROUP_SIZE];
    out[i] = sum * table[get_group_id(0) % 4];
}
