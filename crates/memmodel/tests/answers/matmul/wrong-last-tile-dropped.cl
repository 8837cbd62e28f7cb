// WRONG (wrong_result): n / 16 rounds down, so a partial last tile is left out
#define TILE 16

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float p[TILE][TILE], q[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), j = get_global_id(0), i = get_global_id(1);
    float sum = 0.0f;
    for (int t = 0; t < n / TILE; t++) {
        p[y][x] = i < n ? a[i * n + t * TILE + x] : 0.0f;
        q[y][x] = j < n ? b[(t * TILE + y) * n + j] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += p[y][k] * q[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n && j < n)
        c[i * n + j] = sum;
}
