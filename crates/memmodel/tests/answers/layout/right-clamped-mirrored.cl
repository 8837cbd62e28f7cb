// RIGHT: the items take the group's particles in falling order, and clamp their loads
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int i = (get_group_id(0) + 1) * get_local_size(0) - 1 - get_local_id(0);
    int safe = min(i, n - 1);
    float2 state = (float2)(soa[safe], soa[4 * n + safe]);
    if (i < n)
        out[i] = state.s0 + dt * state.s1;
}
