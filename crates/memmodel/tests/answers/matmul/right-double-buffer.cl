// RIGHT: two pairs of tiles take turns, so one barrier a step is enough
#define AT(m, r, c) ((r) < n && (c) < n ? m[(r) * n + (c)] : 0.0f)

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float ta[2][16][16], tb[2][16][16];
    int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int step = 0; step * 16 < n; step++) {
        int side = step & 1;
        ta[side][y][x] = AT(a, row, step * 16 + x);
        tb[side][y][x] = AT(b, step * 16 + y, col);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += ta[side][y][k] * tb[side][k][x];
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}
