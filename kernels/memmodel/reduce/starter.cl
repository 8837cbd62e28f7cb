// Lab "reduce": each work-group adds up its GROUP_SIZE elements of `in`, and writes one sum.
// GROUP_SIZE is a power of two. n may be anything, so the last group can reach past the end.
// Check it with: memmodel check reduce reduce.cl
#ifndef GROUP_SIZE
#define GROUP_SIZE 256 // the checker defines it, and may choose a smaller one
#endif

__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    __local int partial[GROUP_SIZE];
    int i = get_global_id(0), slot = get_local_id(0);
    partial[slot] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // Step 1: the lower half of the items add the upper half of `partial` to their own slots.
    // Step 2: repeat with half as many, until partial[0] holds the sum.
    // Step 3: make the group wait between rounds. Every item must reach every barrier.

    if (slot == 0)
        sums[get_group_id(0)] = partial[0];
}
