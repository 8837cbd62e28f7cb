// RIGHT: async_work_group_copy brings the rows of both tiles, and the last step is shorter
__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    __local float ta[16][16], tb[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 16, top = get_group_id(1) * 16;
    int wide = min(16, n - left), high = min(16, n - top);
    bool inside = x < wide && y < high;
    float sum = 0.0f;
    for (int t = 0; t < n; t += 16) {
        int deep = min(16, n - t);
        for (int r = 0; r < high; r++) {
            event_t e = async_work_group_copy(ta[r], a + (top + r) * n + t, deep, 0);
            wait_group_events(1, &e);
        }
        for (int r = 0; r < deep; r++) {
            event_t e = async_work_group_copy(tb[r], b + (t + r) * n + left, wide, 0);
            wait_group_events(1, &e);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (inside)
            for (int k = 0; k < deep; k++)
                sum += ta[y][k] * tb[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (inside)
        c[(top + y) * n + left + x] = sum;
}
