// RIGHT: the tree adds int4 vectors, and item 0 adds the last four lanes
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int partial[GROUP_SIZE];
    int i = get_global_id(0), slot = get_local_id(0);
    partial[slot] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int active = GROUP_SIZE / 8; active > 0; active /= 2) {
        if (slot < active)
            vstore4(vload4(slot, partial) + vload4(slot + active, partial), slot, partial);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (slot == 0) {
        int4 v = vload4(0, partial);
        sums[get_group_id(0)] = v.s0 + v.s1 + v.s2 + v.s3;
    }
}
