// RIGHT: one noinline function in a header loads both tiles, and the walk runs backwards
#include "tiles.h"

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local Tile left, right;
    float sum = 0.0f;
    for (int t = (n - 1) / SIDE; t >= 0; t--) {
        load_tile(&left, a, get_group_id(1), t, n);
        load_tile(&right, b, t, get_group_id(0), n);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < SIDE; k++)
            sum += left.at[get_local_id(1)][k] * right.at[k][get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    int column = get_global_id(0), row = get_global_id(1);
    if (max(row, column) < n)
        c[row * n + column] = sum;
}
