// WRONG (incomplete): reads soa, but neighbouring items take particles eight apart
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int l = get_local_id(0);
    int i = get_group_id(0) * GROUP_SIZE + l % (GROUP_SIZE / 8) * 8 + l / (GROUP_SIZE / 8);
    if (i < n)
        out[i] = soa[i] + dt * soa[4 * n + i];
}
