// The same result from global memory alone: each element is loaded by four work-items.
__kernel void MemoryModel(__global int *out, __global const int *in)
{
    size_t group = get_group_id(0);
    int sum = 0;
    for (size_t k = 0; k < 4; k++)
        sum += in[group * 64 + (get_local_id(0) + k) % 64];
    out[get_global_id(0)] = sum * (group % 2 ? -1 : 1) * (group % 4 < 2 ? 1 : 2);
}
