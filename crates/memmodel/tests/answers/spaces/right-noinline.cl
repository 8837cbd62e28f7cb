// RIGHT: both memories are read in noinline helpers, through typedefs
typedef __local int *shared_ptr;
typedef __constant int *table_ptr;

__constant int FACTORS[4] = {1, -1, 2, -2};

__attribute__((noinline)) int neighbour(shared_ptr values, int distance)
{
    return values[(get_local_id(0) + distance) % 64];
}

__attribute__((noinline)) int factor(table_ptr table)
{
    return table[get_group_id(0) % 4];
}

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    __local int values[64];
    values[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int d = 3; d >= 0; d--)
        sum += neighbour(values, d);
    out[get_global_id(0)] = sum * factor(FACTORS);
}
