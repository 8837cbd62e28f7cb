// RIGHT: a second tile holds the turned copy, and the items are numbered in one dimension
#define EACH(e) for (int e = me; e < 1024; e += items)

__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int plain[32][33], turned[32][32];
    int me = get_local_id(1) * 32 + get_local_id(0), items = 32 * get_local_size(1);
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    EACH(e) {
        int x = left + e % 32, y = top + e / 32;
        plain[e / 32][e % 32] = x < width && y < height ? in[y * width + x] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(e) turned[e / 32][e % 32] = plain[e % 32][e / 32];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(e) {
        int x = left + e / 32, y = top + e % 32;
        if (x < width && y < height)
            out[x * height + y] = turned[e / 32][e % 32];
    }
}
