// WRONG (incomplete): x comes from soa, but vx still comes from aos
typedef struct {
    float x, y, z, mass, vx, vy, vz, charge;
} Particle;

__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = soa[i] + dt * ((__global const Particle *)aos)[i].vx;
}
