// WRONG (incomplete): every item adds to one local counter
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int total;
    int i = get_global_id(0);
    if (get_local_id(0) == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n)
        atomic_add(&total, in[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = total;
}
