// RIGHT: async_work_group_copy brings each row into a padded tile
__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int tile[32][33];
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    int columns = min(32, width - left), rows = min(32, height - top);
    for (int r = 0; r < rows; r++) {
        event_t row = async_work_group_copy(tile[r], in + (top + r) * width + left, columns, 0);
        wait_group_events(1, &row);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int x = get_local_id(0);
    if (x < rows)
        for (int y = get_local_id(1); y < columns; y += get_local_size(1))
            out[(left + y) * height + top + x] = tile[x][y];
}
