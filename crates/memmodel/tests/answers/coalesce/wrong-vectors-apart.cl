// WRONG (incomplete): vload4 and vstore4, but each item still walks its own run of 32
__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    int item = get_global_id(0);
    for (int v = item * 8; v < item * 8 + 8; v++) {
        if (4 * v + 4 <= n) {
            vstore4(3 * vload4(v, in) + 1, v, out);
            vstore4((int4)(item), v, visitor);
        } else {
            for (int i = 4 * v; i < n; i++) {
                out[i] = 3 * in[i] + 1;
                visitor[i] = item;
            }
        }
    }
}
