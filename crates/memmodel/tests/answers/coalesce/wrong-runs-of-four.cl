// WRONG (incomplete): shorter runs, but neighbouring items are still four elements apart
__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    int item = get_global_id(0);
    for (int start = 4 * item; start < n; start += 4 * get_global_size(0)) {
        for (int i = start; i < start + 4 && i < n; i++) {
            out[i] = 3 * in[i] + 1;
            visitor[i] = item;
        }
    }
}
