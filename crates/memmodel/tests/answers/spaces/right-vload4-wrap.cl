// RIGHT: the first three values are repeated at the end, so that one vload4 reads all four
#define GROUP_SIZE 64
__constant int factors[4] = {1, -1, 2, -2};

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __local int ring[GROUP_SIZE + 3];
    int me = get_local_id(0);
    int value = in[get_global_id(0)];
    ring[me] = value;
    if (me < 3)
        ring[GROUP_SIZE + me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);

    int4 v = vload4(0, ring + me);
    out[get_global_id(0)] = (v.x + v.y + v.z + v.w) * factors[get_group_id(0) % 4];
}
