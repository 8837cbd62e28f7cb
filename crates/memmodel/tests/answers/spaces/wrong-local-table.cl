// WRONG (incomplete): the table is built in local memory, not in constant memory
__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __local int data[64];
    __local int table[4];
    int l = get_local_id(0);
    data[l] = in[get_global_id(0)];
    if (l == 0) {
        table[0] = 1;
        table[1] = -1;
        table[2] = 2;
        table[3] = -2;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = data[l] + data[(l + 1) % 64] + data[(l + 2) % 64] + data[(l + 3) % 64];
    out[get_global_id(0)] = sum * table[get_group_id(0) % 4];
}
