// RIGHT: an enum and a macro name the fields, in a grid-stride loop
enum { X, Y, Z, MASS, VX, VY, VZ, CHARGE };
#define FIELD(f, i) soa[(f) * n + (i)]

__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = FIELD(X, i) + dt * FIELD(VX, i);
}
