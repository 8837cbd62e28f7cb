// WRONG (incomplete): one round of the tree, then item 0 adds the remaining half
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int partial[GROUP_SIZE];
    int i = get_global_id(0), slot = get_local_id(0);
    partial[slot] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slot < GROUP_SIZE / 2)
        partial[slot] += partial[slot + GROUP_SIZE / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slot == 0) {
        int sum = 0;
        for (int k = 0; k < GROUP_SIZE / 2; k++)
            sum += partial[k];
        sums[get_group_id(0)] = sum;
    }
}
