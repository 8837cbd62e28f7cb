// RIGHT: the tile is written by columns and read by rows, with three words of padding
kernel void transpose(global int *restrict dst, global const int *restrict src, int w, int h)
{
    local int t[32][35];
    const int bx = 32 * get_group_id(0), by = 32 * get_group_id(1), lane = get_local_id(0);
    for (int r = get_local_id(1); r < 32; r += get_local_size(1))
        t[lane][r] = bx + lane < w && by + r < h ? src[(by + r) * w + bx + lane] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int r = get_local_id(1); r < 32; r += get_local_size(1))
        if (bx + r < w && by + lane < h)
            dst[(bx + r) * h + by + lane] = t[r][lane];
}
