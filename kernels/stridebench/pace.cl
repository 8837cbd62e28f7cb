// A fixed amount of arithmetic for each round, with no memory traffic. On an idle device its time
// is in proportion to `rounds`. Where programs take turns, only a short launch gets through whole.
__kernel void pace(uint rounds, __global uint *tally)
{
    uint value = get_global_id(0) + 1;
    for (uint round = 0; round < rounds; round++) {
#pragma unroll
        for (uint k = 0; k < 32; k++)
            RANDOM_MIX(value);
    }
    // Mixing never turns another value into zero, but the compiler cannot know that.
    if (value == 0)
        tally[TOTAL] = 1;
    count_launch(tally);
}
