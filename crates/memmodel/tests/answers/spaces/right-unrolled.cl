// RIGHT: four terms written out, masks for remainders, qualifiers without underscores
constant int sign_and_size[] = {1, -1, 2, -2};

kernel void MemoryModel(global int *restrict result, global const int *restrict data)
{
    local int buf[64];
    const uint t = get_local_id(0), g = get_global_id(0);
    buf[t] = data[g];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    int total = buf[t] + buf[(t + 1) & 63] + buf[(t + 2) & 63] + buf[(t + 3) & 63];
    result[g] = sign_and_size[get_group_id(0) & 3] * total;
}
