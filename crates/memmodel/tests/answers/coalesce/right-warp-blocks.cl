// RIGHT: each 32 items share a block of 1024 elements, and walk it backwards
__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    int item = get_global_id(0), warp = item / 32, lane = item % 32;
    for (int k = 31; k >= 0; k--) {
        int i = warp * 1024 + k * 32 + lane;
        if (i >= n)
            continue;
        out[i] = 3 * in[i] + 1;
        visitor[i] = item;
    }
}
