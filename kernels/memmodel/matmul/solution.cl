// The group copies a tile of each matrix to local memory, where each number then serves 16 items.
#define TILE 16

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float of_a[TILE][TILE], of_b[TILE][TILE];
    int column = get_global_id(0), row = get_global_id(1);
    int x = get_local_id(0), y = get_local_id(1);

    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        // Items past an edge copy zeros. They cannot return early, since the barriers need them.
        of_a[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        of_b[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int k = 0; k < TILE; k++)
            sum += of_a[y][k] * of_b[k][x];
        // No item may overwrite the tiles while another still reads them.
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}
