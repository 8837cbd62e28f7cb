// RIGHT: each round adds neighbouring pairs from one array into the other
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int ping[GROUP_SIZE], pong[GROUP_SIZE];
    __local int *from = ping, *to = pong;
    int i = get_global_id(0), l = get_local_id(0);
    from[l] = i < n ? in[i] : 0;
    for (int count = GROUP_SIZE / 2; count >= 1; count /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < count)
            to[l] = from[2 * l] + from[2 * l + 1];
        __local int *old = from;
        from = to;
        to = old;
    }
    if (l == 0)
        sums[get_group_id(0)] = from[0];
}
