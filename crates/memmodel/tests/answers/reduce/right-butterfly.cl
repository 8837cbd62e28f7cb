// RIGHT: an XOR butterfly in a noinline helper, after which every item has the sum
__attribute__((noinline)) int group_sum(__local int *scratch, int value)
{
    size_t me = get_local_id(0);
    for (size_t bit = 1; bit < GROUP_SIZE; bit <<= 1) {
        scratch[me] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value += scratch[me ^ bit];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return value;
}

__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int scratch[GROUP_SIZE];
    int i = get_global_id(0);
    int total = group_sum(scratch, i < n ? in[i] : 0);
    if (get_local_id(0) == GROUP_SIZE - 1)
        sums[get_group_id(0)] = total;
}
