// WRONG (incomplete): works in steps of 16, but in private arrays, so nothing is shared
__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    int col = get_global_id(0), row = get_global_id(1);
    if (row >= n || col >= n)
        return;
    float tile_a[16], tile_b[16], sum = 0.0f;
    for (int t = 0; t < n; t += 16) {
        int deep = min(16, n - t);
        for (int k = 0; k < deep; k++) {
            tile_a[k] = a[row * n + t + k];
            tile_b[k] = b[(t + k) * n + col];
        }
        for (int k = 0; k < deep; k++)
            sum += tile_a[k] * tile_b[k];
    }
    c[row * n + col] = sum;
}
