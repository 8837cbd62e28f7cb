// WRONG (out_of_bounds): item n writes one float past the output
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int i = get_global_id(0);
    if (i > n)
        return;
    out[i] = soa[i] + dt * soa[4 * n + i];
}
