// WRONG (race or uninitialised or wrong_result): nothing waits between filling the tile and reading it
__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int tile[32][33];
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32, c = get_local_id(0);
    for (int r = get_local_id(1); r < 32; r += get_local_size(1))
        if (left + c < width && top + r < height)
            tile[r][c] = in[(top + r) * width + left + c];
    for (int r = get_local_id(1); r < 32; r += get_local_size(1))
        if (top + c < height && left + r < width)
            out[(left + r) * height + top + c] = tile[c][r];
}
