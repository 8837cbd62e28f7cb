// RIGHT: unsigned bins, and empty ones are not sent to global memory
kernel void histogram(global int *restrict result, global const int *restrict data, int count)
{
    local uint tally[256];
    const uint t = get_local_id(0), size = get_local_size(0);
    for (uint b = t; b < 256; b += size)
        tally[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < (uint)count; i += get_global_size(0))
        atomic_add(tally + data[i], 1u);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint b = t; b < 256; b += size)
        if (tally[b] != 0)
            atomic_add(result + b, (int)tally[b]);
}
