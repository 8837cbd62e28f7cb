// WRONG (incomplete): one local bin for each item, and higher values go straight to global memory
__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    __local int low[GROUP_SIZE];
    int l = get_local_id(0);
    low[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        int value = in[i];
        if (value < GROUP_SIZE)
            atomic_inc(&low[value]);
        else
            atomic_inc(&bins[value]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[l], low[l]);
}
