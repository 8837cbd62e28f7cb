// WRONG (incomplete): get_global_id(0) is taken as the row, so the tiles are loaded by columns
__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float asub[16][16], bsub[16][16];
    int r = get_local_id(0), q = get_local_id(1), row = get_global_id(0), col = get_global_id(1);
    float acc = 0.0f;
    for (int t = 0; t < n; t += 16) {
        asub[r][q] = row < n && t + q < n ? a[row * n + t + q] : 0.0f;
        bsub[r][q] = col < n && t + r < n ? b[(t + r) * n + col] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            acc += asub[r][k] * bsub[k][q];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && col < n)
        c[row * n + col] = acc;
}
