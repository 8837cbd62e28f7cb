// WRONG (build_error): the local array is declared outside the kernel
__constant int factors[4] = {1, -1, 2, -2};
__local int shared[64];

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    size_t slot = get_local_id(0);
    shared[slot] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; k < 4; k++)
        sum += shared[(slot + k) % 64];
    out[get_global_id(0)] = sum * factors[get_group_id(0) % 4];
}
