// WRONG (wrong_signature): the unused aos parameter is gone
__kernel void drift(__global float *out, __global const float *soa, float dt, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = soa[i] + dt * soa[4 * n + i];
}
