// WRONG (incomplete): coalesced, but whole structs go through local memory
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    __local float staged[8 * GROUP_SIZE];
    int i = get_global_id(0), l = get_local_id(0), first = 8 * (i - l);
    for (int j = l; j < 8 * GROUP_SIZE && first + j < 8 * n; j += GROUP_SIZE)
        staged[j] = aos[first + j];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n)
        out[i] = staged[8 * l] + dt * staged[8 * l + 4];
}
