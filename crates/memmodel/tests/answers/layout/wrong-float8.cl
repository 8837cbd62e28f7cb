// WRONG (incomplete): whole structs are loaded as float8, four times the bytes needed
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        float8 p = vload8(i, aos);
        out[i] = p.s0 + dt * p.s4;
    }
}
