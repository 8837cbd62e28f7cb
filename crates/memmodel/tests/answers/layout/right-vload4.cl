// RIGHT: a quarter of the items take four particles each, with vload4
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    int q = get_global_id(0);
    __global const float *vx = soa + 4 * n;
    if (4 * q + 4 <= n)
        vstore4(vload4(q, soa) + dt * vload4(q, vx), q, out);
    else
        for (int i = 4 * q; i < n; i++)
            out[i] = soa[i] + dt * vx[i];
}
