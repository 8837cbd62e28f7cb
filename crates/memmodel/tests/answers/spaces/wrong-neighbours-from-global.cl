// WRONG (incomplete): only the item's own value comes from local memory
__constant int factors[4] = {1, -1, 2, -2};

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __local int mine[64];
    int l = get_local_id(0), base = get_group_id(0) * 64;
    mine[l] = in[base + l];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = mine[l];
    for (int k = 1; k <= 3; k++)
        sum += in[base + (l + k) % 64];
    out[base + l] = sum * factors[get_group_id(0) % 4];
}
