// A tree: each round halves the number of partial sums, so 256 elements take 8 rounds.
#ifndef GROUP_SIZE
#define GROUP_SIZE 256 // the checker defines it, and may choose a smaller one
#endif

__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int partial[GROUP_SIZE];
    int i = get_global_id(0), slot = get_local_id(0);
    // Items past the end add zero. They cannot return early, since the barriers need them.
    partial[slot] = i < n ? in[i] : 0;

    for (int active = GROUP_SIZE / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (slot < active)
            partial[slot] += partial[slot + active];
    }
    if (slot == 0)
        sums[get_group_id(0)] = partial[0];
}
