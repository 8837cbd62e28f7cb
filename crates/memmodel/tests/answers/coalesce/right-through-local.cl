// RIGHT: each item keeps its run of 32 elements, but in a local copy that is moved in rows
#define SPAN (GROUP_SIZE * 32)

__kernel void scale(__global int *out, __global int *visitor, __global const int *in, int n)
{
    __local int block[GROUP_SIZE][33];
    int l = get_local_id(0), first = get_group_id(0) * SPAN;
    for (int j = l; j < SPAN; j += GROUP_SIZE)
        block[j / 32][j % 32] = first + j < n ? in[first + j] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; k++)
        block[l][k] = 3 * block[l][k] + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = l; j < SPAN && first + j < n; j += GROUP_SIZE) {
        out[first + j] = block[j / 32][j % 32];
        visitor[first + j] = (first + j) / 32;
    }
}
