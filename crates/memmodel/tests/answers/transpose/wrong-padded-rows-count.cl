// WRONG (incomplete): the padding adds a row, so a column still lies in one bank
#define TILE 32

__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int tile[TILE + 1][TILE];
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE, x = get_local_id(0);
    for (int y = get_local_id(1); y < TILE; y += get_local_size(1))
        if (left + x < width && top + y < height)
            tile[y][x] = in[(top + y) * width + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = get_local_id(1); y < TILE; y += get_local_size(1))
        if (top + x < height && left + y < width)
            out[(left + y) * height + top + x] = tile[x][y];
}
