// From the array of structs, where neighbouring items read 32 bytes apart.
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = aos[8 * i] + dt * aos[8 * i + 4];
}
