// WRONG (uninitialised or wrong_result): items past the end leave their slots unwritten
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int buf[GROUP_SIZE];
    int i = get_global_id(0), l = get_local_id(0);
    if (i < n)
        buf[l] = in[i];
    for (int s = GROUP_SIZE / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < s)
            buf[l] += buf[l + s];
    }
    if (l == 0)
        sums[get_group_id(0)] = buf[0];
}
