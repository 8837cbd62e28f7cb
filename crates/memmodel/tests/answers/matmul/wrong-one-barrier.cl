// WRONG (race or wrong_result): the next tiles are loaded while others still read the last
__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float ta[16][16], tb[16][16];
    int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int t = 0; t < n; t += 16) {
        ta[y][x] = row < n && t + x < n ? a[row * n + t + x] : 0.0f;
        tb[y][x] = col < n && t + y < n ? b[(t + y) * n + col] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += ta[y][k] * tb[k][x];
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}
