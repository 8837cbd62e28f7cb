// WRONG (incomplete): both tiles are filled, but the products still read a from global memory
#define T 16

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float sa[T][T], sb[T][T];
    int tx = get_local_id(0), ty = get_local_id(1), j = get_global_id(0), i = get_global_id(1);
    float s = 0;
    for (int m = 0; m < n; m += T) {
        sa[ty][tx] = i < n && m + tx < n ? a[i * n + m + tx] : 0;
        sb[ty][tx] = j < n && m + ty < n ? b[(m + ty) * n + j] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < T; k++)
            if (i < n && m + k < n)
                s += a[i * n + m + k] * sb[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n && j < n)
        c[i * n + j] = s;
}
