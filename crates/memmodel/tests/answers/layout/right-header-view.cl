// RIGHT: a noinline accessor in a header
#include "particles.h"

__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = field(soa, n, POSITION_X, i) + dt * field(soa, n, VELOCITY_X, i);
}
