// WRONG (incomplete): the tree runs, but the sum comes from item 0's loop over global memory
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int partial[GROUP_SIZE];
    int i = get_global_id(0), slot = get_local_id(0);
    partial[slot] = i < n ? in[i] : 0;
    for (int s = GROUP_SIZE / 2; s > 1; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (slot < s)
            partial[slot] += partial[slot + s];
    }
    if (slot == 0) {
        int sum = 0;
        for (int j = i; j < min(n, i + GROUP_SIZE); j++)
            sum += in[j];
        sums[get_group_id(0)] = sum;
    }
}
