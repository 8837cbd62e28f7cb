// RIGHT: the first round is done while loading, so the local array is half as long
#define HALF (GROUP_SIZE / 2)

int element(__global const int *in, int i, int n) { return i < n ? in[i] : 0; }

__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int part[HALF];
    int i = get_global_id(0), l = get_local_id(0);
    if (l < HALF)
        part[l] = element(in, i, n) + element(in, i + HALF, n);
    for (int s = HALF >> 1; s; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < s)
            part[l] += part[l + s];
    }
    if (!l)
        sums[get_group_id(0)] = part[0];
}
