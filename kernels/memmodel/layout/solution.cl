// Each field has an array of its own, so a warp's reads lie side by side, and the six fields that
// are not needed are never moved.
enum { X, Y, Z, MASS, VX, VY, VZ, CHARGE };

__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = soa[X * n + i] + dt * soa[VX * n + i];
}
