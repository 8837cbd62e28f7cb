// RIGHT: the tile of b is stored turned and padded, with other names and restrict
#define TS 16

kernel void matmul(global float *restrict C, global const float *restrict A, global const float *restrict B, int N)
{
    local float As[TS][TS + 1], Bt[TS][TS + 1];
    const uint size = N, tx = get_local_id(0), ty = get_local_id(1);
    const uint col = get_global_id(0), row = get_global_id(1);
    float acc = 0.0f;
    for (uint t = 0; t < size; t += TS) {
        As[ty][tx] = row < size && t + tx < size ? A[row * size + t + tx] : 0.0f;
        Bt[tx][ty] = col < size && t + ty < size ? B[(t + ty) * size + col] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TS; k++)
            acc = fma(As[ty][k], Bt[tx][k], acc);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < size && col < size)
        C[row * size + col] = acc;
}
