// RIGHT: the items of a warp take a row of 32 in falling order, and all loads come first
#define AT(k) ((k) * (int)get_global_size(0) + (item ^ 31))

__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    int item = get_global_id(0);
    int held[32];
    for (int k = 0; k < 32; k++)
        held[k] = AT(k) < n ? in[AT(k)] : 0;
    for (int k = 0; k < 32; k++) {
        if (AT(k) < n) {
            out[AT(k)] = 3 * held[k] + 1;
            visitor[AT(k)] = item;
        }
    }
}
