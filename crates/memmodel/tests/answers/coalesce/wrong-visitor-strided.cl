// WRONG (incomplete): in and out are coalesced, but visitor is still written 32 apart
__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    int item = get_global_id(0);
    for (int i = item; i < n; i += get_global_size(0))
        out[i] = 3 * in[i] + 1;
    for (int k = 0; k < 32; k++)
        if (item * 32 + k < n)
            visitor[item * 32 + k] = item;
}
