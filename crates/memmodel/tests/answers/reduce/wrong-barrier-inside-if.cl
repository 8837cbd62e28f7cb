// WRONG (divergent_barrier): only the items that add reach the barrier
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int partial[GROUP_SIZE];
    int i = get_global_id(0), slot = get_local_id(0);
    partial[slot] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = GROUP_SIZE / 2; s > 0; s /= 2) {
        if (slot < s) {
            partial[slot] += partial[slot + s];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    if (slot == 0)
        sums[get_group_id(0)] = partial[0];
}
