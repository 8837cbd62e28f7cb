// WRONG (incomplete): the loads are coalesced through local memory, but the stores are not
__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    __local int staged[GROUP_SIZE * 32];
    int l = get_local_id(0), first = get_group_id(0) * GROUP_SIZE * 32;
    for (int j = l; j < GROUP_SIZE * 32 && first + j < n; j += GROUP_SIZE)
        staged[j] = in[first + j];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = l * 32; j < l * 32 + 32 && first + j < n; j++) {
        out[first + j] = 3 * staged[j] + 1;
        visitor[first + j] = get_global_id(0);
    }
}
