// RIGHT: a 4-ary tree, with a last pair where the size is not a power of four
kernel void reduce(global int *restrict totals, global const int *restrict values, int count)
{
    local int p[GROUP_SIZE];
    int g = get_global_id(0), t = get_local_id(0), left = GROUP_SIZE;
    p[t] = g < count ? values[g] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (left >= 4) {
        left /= 4;
        if (t < left)
            p[t] += p[t + left] + p[t + 2 * left] + p[t + 3 * left];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        totals[get_group_id(0)] = left == 2 ? p[0] + p[1] : p[0];
}
