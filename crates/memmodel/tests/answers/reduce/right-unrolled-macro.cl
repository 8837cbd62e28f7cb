// RIGHT: the rounds are unrolled by hand with a macro
#define ROUND(s)                      \
    if (GROUP_SIZE > (s)) {           \
        barrier(CLK_LOCAL_MEM_FENCE); \
        if (tid < (s))                \
            acc[tid] += acc[tid + (s)]; \
    }

__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int acc[GROUP_SIZE];
    const uint tid = get_local_id(0), gid = get_global_id(0);
    acc[tid] = gid < (uint)n ? in[gid] : 0;
    ROUND(128) ROUND(64) ROUND(32) ROUND(16) ROUND(8) ROUND(4) ROUND(2) ROUND(1)
    if (tid == 0)
        sums[get_group_id(0)] = acc[0];
}
