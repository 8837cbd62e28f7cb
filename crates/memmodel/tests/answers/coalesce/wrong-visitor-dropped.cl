// WRONG (wrong_signature): the visitor parameter is gone
__kernel void scale(__global int *out, __global const int *in, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = 3 * in[i] + 1;
}
