// RIGHT: each row of the tile is rotated by its number, in place of padding
#define CELL(r, c) tile[(r) * 32 + (((c) + (r)) & 31)]

__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int tile[32 * 32];
    int x0 = get_group_id(0) * 32, y0 = get_group_id(1) * 32, tx = get_local_id(0);
    for (int ty = get_local_id(1); ty < 32; ty += get_local_size(1))
        if (x0 + tx < width && y0 + ty < height)
            CELL(ty, tx) = in[(y0 + ty) * width + x0 + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int ty = get_local_id(1); ty < 32; ty += get_local_size(1))
        if (y0 + tx < height && x0 + ty < width)
            out[(x0 + ty) * height + y0 + tx] = CELL(tx, ty);
}
