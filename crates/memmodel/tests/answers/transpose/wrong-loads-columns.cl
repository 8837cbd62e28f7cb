// WRONG (incomplete): a padded tile, but it is filled from columns of the input
#define TILE 32

__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int tile[TILE][TILE + 1];
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE, a = get_local_id(0);
    for (int b = get_local_id(1); b < TILE; b += get_local_size(1))
        if (left + b < width && top + a < height)
            tile[a][b] = in[(top + a) * width + left + b];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = get_local_id(1); b < TILE; b += get_local_size(1))
        if (left + b < width && top + a < height)
            out[(left + b) * height + top + a] = tile[a][b];
}
