// RIGHT: each warp takes a band of neighbouring rows, and loads are clamped at the edges
typedef int row_t[33];

__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local row_t tile[32];
    uint w = width, h = height, x = get_local_id(0);
    uint left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    uint band = (32 + get_local_size(1) - 1) / get_local_size(1);
    uint from = get_local_id(1) * band, to = min(from + band, 32u);

    for (uint y = from; y < to; y++)
        tile[y][x] = in[min(top + y, h - 1) * w + min(left + x, w - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint y = from; y < to; y++)
        if (left + y < w && top + x < h)
            out[(left + y) * h + top + x] = tile[x][y];
}
