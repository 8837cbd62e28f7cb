// WRONG (wrong_result): field 3 is the mass, not vx
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = soa[i] + dt * soa[3 * n + i];
}
