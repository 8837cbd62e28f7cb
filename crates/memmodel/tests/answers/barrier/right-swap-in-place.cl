// RIGHT: half of the items swap pairs in local memory, between two barriers
void swap(__local int *a, __local int *b)
{
    int kept = *a;
    *a = *b;
    *b = kept;
}

__kernel void reverse(__global int *out, __global const int *in)
{
    __local int s[GROUP_SIZE];
    int l = get_local_id(0);
    s[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < GROUP_SIZE / 2)
        swap(&s[l], &s[GROUP_SIZE - 1 - l]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = s[l];
}
