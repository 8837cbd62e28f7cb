// WRONG (incomplete): no tile: the stores run along rows, and now the loads do not
__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    int y = get_group_id(1) * 32 + get_local_id(0);
    for (int k = get_local_id(1); k < 32; k += get_local_size(1)) {
        int x = get_group_id(0) * 32 + k;
        if (x < width && y < height)
            out[x * height + y] = in[y * width + x];
    }
}
