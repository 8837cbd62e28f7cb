// Lab "matmul": c = a x b, for square matrices of n rows, each stored row by row.
// A work-group is TILE x TILE items and computes that part of c. Groups at the edges reach past n.
// The answer below is right, but a group loads each number that it needs 16 times.
// Check it with: memmodel check matmul matmul.cl
#define TILE 16

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    int column = get_global_id(0), row = get_global_id(1);

    // Step 1: go along k in strides of TILE. In each, let every item copy one number of `a` and
    //         one of `b` to two tiles in local memory, or zero where it lies past an edge.
    // Step 2: wait for the group, and add up TILE products from the tiles.
    // Step 3: wait again before the tiles are overwritten.
    if (row < n && column < n) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }
}
