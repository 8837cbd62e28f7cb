// RIGHT: a noinline helper, called four times a turn
__attribute__((noinline)) void visit(__global int *out, __global int *visitor,
                                     __global const int *in, int i, int n)
{
    if (i < n) {
        out[i] = 3 * in[i] + 1;
        visitor[i] = get_global_id(0);
    }
}

__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    int all = get_global_size(0);
    for (int i = get_global_id(0); i < n; i += 4 * all) {
        visit(out, visitor, in, i, n);
        visit(out, visitor, in, i + all, n);
        visit(out, visitor, in, i + 2 * all, n);
        visit(out, visitor, in, i + 3 * all, n);
    }
}
