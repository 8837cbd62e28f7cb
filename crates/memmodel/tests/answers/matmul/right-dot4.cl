// RIGHT: the tiles are read with vload4 and multiplied with dot, unrolled by hand
#define DOT(q) dot(vload4(q, rows + 16 * y), vload4(q, columns + 16 * x))

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float rows[256], columns[256];
    int x = get_local_id(0), y = get_local_id(1), j = get_global_id(0), i = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k += 16) {
        barrier(CLK_LOCAL_MEM_FENCE);
        rows[16 * y + x] = i < n && k + x < n ? a[i * n + k + x] : 0;
        columns[16 * x + y] = j < n && k + y < n ? b[(k + y) * n + j] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += DOT(0) + DOT(1) + DOT(2) + DOT(3);
    }
    if (i < n && j < n)
        c[i * n + j] = sum;
}
