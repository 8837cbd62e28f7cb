// RIGHT: int2 pointers, with item 0 taking an odd last element
typedef __global int2 *pairs;

__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    int item = get_global_id(0);
    for (int p = item; p < n / 2; p += get_global_size(0)) {
        ((pairs)out)[p] = 3 * ((__global const int2 *)in)[p] + 1;
        ((pairs)visitor)[p] = (int2)(item, item);
    }
    if (item == 0 && n % 2) {
        out[n - 1] = 3 * in[n - 1] + 1;
        visitor[n - 1] = item;
    }
}
