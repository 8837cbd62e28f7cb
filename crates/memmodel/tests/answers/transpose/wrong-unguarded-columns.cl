// WRONG (out_of_bounds): the loads test the row but not the column, and run past the last row
__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int tile[32][33];
    int x0 = get_group_id(0) * 32, y0 = get_group_id(1) * 32, i = get_local_id(0);
    for (int j = get_local_id(1); j < 32 && y0 + j < height; j += get_local_size(1))
        tile[j][i] = in[(y0 + j) * width + x0 + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = get_local_id(1); j < 32 && x0 + j < width; j += get_local_size(1))
        if (y0 + i < height)
            out[(x0 + j) * height + y0 + i] = tile[i][j];
}
