// No tile: neighbouring work-items write a whole row apart.
__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    int x = get_global_id(0), top = get_group_id(1) * 32;
    for (int y = top + get_local_id(1); y < min(top + 32, height); y += get_local_size(1))
        if (x < width)
            out[x * height + y] = in[y * width + x];
}
