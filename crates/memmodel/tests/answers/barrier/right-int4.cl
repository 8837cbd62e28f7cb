// RIGHT: a quarter of the items move int4 values, and turn each one round
#define QUADS (GROUP_SIZE / 4)

__kernel void reverse(__global int *out, __global const int *in)
{
    __local int4 quads[QUADS];
    size_t l = get_local_id(0), at = get_group_id(0) * QUADS + l;
    if (l < QUADS)
        quads[l] = vload4(at, in);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < QUADS)
        vstore4(quads[QUADS - 1 - l].wzyx, at, out);
}
