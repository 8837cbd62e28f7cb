// WRONG (incomplete): each item loads all four values from global memory into slots of its own
#define GROUP_SIZE 64
__constant int factors[4] = {1, -1, 2, -2};

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __local int terms[4][GROUP_SIZE];
    size_t i = get_global_id(0), l = get_local_id(0);
    for (int k = 0; k < 4; k++)
        terms[k][l] = in[i - l + (l + k) % GROUP_SIZE];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = terms[0][l] + terms[1][l] + terms[2][l] + terms[3][l];
    out[i] = sum * factors[get_group_id(0) % 4];
}
