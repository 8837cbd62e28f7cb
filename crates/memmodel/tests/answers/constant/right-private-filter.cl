// RIGHT: the filter is copied to private memory first, and item 0 loads the whole halo
#define R 4
#define TAPS (2 * R + 1)

kernel void convolve(global int *restrict y, global const int *restrict x, constant int *h, int len)
{
    local int win[GROUP_SIZE + 2 * R];
    int w[TAPS];
    for (int k = 0; k < TAPS; k++)
        w[k] = h[k];

    int g = get_global_id(0), t = get_local_id(0);
    win[R + t] = g < len ? x[g] : 0;
    if (t == 0) {
        for (int k = 0; k < R; k++) {
            win[k] = g - R + k >= 0 && g - R + k < len ? x[g - R + k] : 0;
            win[R + GROUP_SIZE + k] = g + GROUP_SIZE + k < len ? x[g + GROUP_SIZE + k] : 0;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int acc = 0;
    for (int k = 0; k < TAPS; k++)
        acc += w[k] * win[t + k];
    if (g < len)
        y[g] = acc;
}
