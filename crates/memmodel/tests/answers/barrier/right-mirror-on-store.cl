// RIGHT: the reversal happens on the way into local memory
kernel void reverse(global int *restrict dst, global const int *restrict src)
{
    local int flipped[GROUP_SIZE];
    const uint t = get_local_id(0), last = get_local_size(0) - 1;
    flipped[last - t] = src[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[get_global_id(0)] = flipped[t];
}
