// WRONG (incomplete): a is tiled, but b is read from global memory
__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float tile[16][16];
    int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int t = 0; t < n; t += 16) {
        tile[y][x] = row < n && t + x < n ? a[row * n + t + x] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (col < n)
            for (int k = 0; k < 16 && t + k < n; k++)
                sum += tile[y][k] * b[(t + k) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}
