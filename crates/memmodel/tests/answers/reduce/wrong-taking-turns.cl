// WRONG (incomplete): a chain, not a tree: one item adds in each of GROUP_SIZE - 1 rounds
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int run[GROUP_SIZE];
    int i = get_global_id(0), l = get_local_id(0);
    run[l] = i < n ? in[i] : 0;
    for (int turn = GROUP_SIZE - 2; turn >= 0; turn--) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l == turn)
            run[l] += run[l + 1];
    }
    if (l == 0)
        sums[get_group_id(0)] = run[0];
}
