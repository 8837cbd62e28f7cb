// RIGHT: both tiles share one array, and the next pair waits in private memory
float entry(__global const float *m, int row, int column, int n)
{
    return row < n && column < n ? m[row * n + column] : 0.0f;
}

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float both[512];
    int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
    float next_a = entry(a, row, x, n), next_b = entry(b, y, col, n), sum = 0.0f;
    for (int t = 0; t < n; t += 16) {
        both[y * 16 + x] = next_a;
        both[256 + y * 16 + x] = next_b;
        barrier(CLK_LOCAL_MEM_FENCE);
        next_a = entry(a, row, t + 16 + x, n);
        next_b = entry(b, t + 16 + y, col, n);
        for (int k = 0; k < 16; k++)
            sum += both[y * 16 + k] * both[256 + k * 16 + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}
