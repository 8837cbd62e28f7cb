// WRONG (input_changed): the result is worked out in the input array, and copied from there
__kernel void scale(__global int *out, __global int *visitor, __global int *in, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        in[i] = 3 * in[i] + 1;
        out[i] = in[i];
        visitor[i] = get_global_id(0);
    }
}
