// RIGHT: a table of chars declared inside the kernel, and a quarter of the items load int4
__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __constant char factors[4] = {1, -1, 2, -2};
    __local int4 quads[16];
    int l = get_local_id(0), g = get_group_id(0);
    if (l < 16)
        quads[l] = ((__global const int4 *)in)[g * 16 + l];
    barrier(CLK_LOCAL_MEM_FENCE);

    __local int *values = (__local int *)quads;
    int sum = 0;
    for (int k = 0; k < 4; k++)
        sum += values[(l + k) % 64];
    out[g * 64 + l] = sum * factors[g % 4];
}
