// WRONG (wrong_result): the tiles change places, but their contents are not turned
__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int tile[32][33];
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32, c = get_local_id(0);
    for (int r = get_local_id(1); r < 32; r += get_local_size(1))
        tile[r][c] = left + c < width && top + r < height ? in[(top + r) * width + left + c] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int r = get_local_id(1); r < 32; r += get_local_size(1))
        if (top + c < height && left + r < width)
            out[(left + r) * height + top + c] = tile[r][c];
}
