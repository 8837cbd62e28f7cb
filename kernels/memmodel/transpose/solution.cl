// The turn happens in local memory, so that both the reads and the writes of global memory run
// along rows.
#define TILE 32

// Without padding, a column of the tile lies in a single bank and is read one word at a time.
#ifndef PADDING
#define PADDING 1
#endif

__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int tile[TILE][TILE + PADDING];
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE, column = get_local_id(0);

    for (int row = get_local_id(1); row < TILE; row += get_local_size(1))
        if (left + column < width && top + row < height)
            tile[row][column] = in[(top + row) * width + left + column];

    barrier(CLK_LOCAL_MEM_FENCE);

    for (int row = get_local_id(1); row < TILE; row += get_local_size(1))
        if (top + column < height && left + row < width)
            out[(left + row) * height + top + column] = tile[column][row];
}
