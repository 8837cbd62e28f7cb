// WRONG (incomplete): reads soa, but stages all eight fields to use two
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    __local float fields[8][GROUP_SIZE];
    int i = get_global_id(0), l = get_local_id(0);
    for (int f = 0; f < 8; f++)
        fields[f][l] = i < n ? soa[f * n + i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n)
        out[i] = fields[0][l] + dt * fields[4][l];
}
