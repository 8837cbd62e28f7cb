// WRONG (out_of_bounds): n is rounded up to a multiple of four for the vectors
__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    int item = get_global_id(0);
    for (int v = item; v < (n + 3) / 4; v += get_global_size(0)) {
        vstore4(3 * vload4(v, in) + 1, v, out);
        vstore4((int4)(item), v, visitor);
    }
}
