// WRONG (incomplete): b's tile is turned by loading columns from global memory
__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float ta[16][17], tb[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 16, row = get_global_id(1);
    float sum = 0.0f;
    for (int t = 0; t < n; t += 16) {
        ta[y][x] = row < n && t + x < n ? a[row * n + t + x] : 0.0f;
        tb[y][x] = left + y < n && t + x < n ? b[(t + x) * n + left + y] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += ta[y][k] * tb[x][k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && left + x < n)
        c[row * n + left + x] = sum;
}
