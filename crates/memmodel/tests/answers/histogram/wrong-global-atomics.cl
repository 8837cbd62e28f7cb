// WRONG (incomplete): stopped at step 1, with an atomic on global memory for every element
__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(bins + in[i]);
}
