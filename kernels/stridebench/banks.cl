// Neighbouring work-items read local memory `stride` words apart. Where several land in one bank,
// the hardware serves them in turn. Stride 0 is a broadcast.
__kernel void banks(uint stride, uint rounds, uint seed, __global uint *tally)
{
    __local uint tile[TILE_WORDS + READS];
    for (uint i = get_local_id(0); i < TILE_WORDS + READS; i += get_local_size(0))
        tile[i] = random_word(i, seed);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Volatile, so that the compiler neither merges the loads nor lifts them out of the loop.
    // Constant offsets leave the loads almost alone in the instruction stream.
    volatile __local uint *own = tile + get_local_id(0) * stride % TILE_WORDS;
    uint sum = 0;
    // The counter differs between items, or PoCL would switch items after every load.
    for (uint round = get_local_id(0); round < get_local_id(0) + rounds; round++) {
#pragma unroll
        for (uint k = 0; k < READS; k++)
            sum += own[k];
    }
    count_launch(tally);
    ADD_TO_TOTAL(tally, sum ^ random_word(get_local_id(0), seed));
}
