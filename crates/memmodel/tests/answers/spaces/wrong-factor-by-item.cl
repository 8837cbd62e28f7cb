// WRONG (wrong_result): the table is indexed by the item, not by the group
__constant int f[4] = {1, -1, 2, -2};

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __local int s[64];
    int i = get_global_id(0), l = get_local_id(0);
    s[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = f[i % 4] * (s[l] + s[(l + 1) % 64] + s[(l + 2) % 64] + s[(l + 3) % 64]);
}
