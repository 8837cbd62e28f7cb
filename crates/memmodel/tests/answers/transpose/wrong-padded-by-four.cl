// WRONG (incomplete): rows of 36 words leave four-way bank conflicts, here on the stores
__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int t[32 * 36];
    int bx = get_group_id(0) * 32, by = get_group_id(1) * 32, c = get_local_id(0);
    for (int r = get_local_id(1); r < 32; r += get_local_size(1))
        if (bx + c < width && by + r < height)
            t[c * 36 + r] = in[(by + r) * width + bx + c];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int r = get_local_id(1); r < 32; r += get_local_size(1))
        if (by + c < height && bx + r < width)
            out[(bx + r) * height + by + c] = t[r * 36 + c];
}
