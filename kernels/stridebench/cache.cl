// Reads the first `length` vectors over and over. Each group takes the next stretch and wraps at
// the end, so every compute unit sees the whole footprint: a cache helps only if all of it fits.
// A lap of `period` groups covers the footprint evenly. With `shuffle`, each lap starts at a random
// place; without, groups on one compute unit fall into step and share each other's misses.
__kernel void NAME(__global const BITS *restrict x, uint length, uint period, uint shuffle,
                   __global uint *restrict tally)
{
    uint width = get_local_size(0), group = get_group_id(0), lap = group / period;
    uint rotation = shuffle ? mul_hi(random_word(lap, 0), length) & ~31u : 0;
    uint i = ((group - lap * period) * width * PER_ITEM + rotation) % length + get_local_id(0);
    BITS sum = 0;
    // Wrapping before every load would hold a CPU to the speed of its last cache. A stretch is at
    // most 64 KiB, so a 64th of it divides every footprint and never straddles the end.
    const uint run = (PER_ITEM + 63) / 64;
#pragma unroll 16
    for (uint k = 0; k < PER_ITEM / run; k++) {
        i = min(i, i - length); // wraps: below `length`, the difference is huge
#pragma unroll
        for (uint next = 0; next < run; next++)
            sum += (x + i)[next * width];
        i += run * width;
    }
    count_launch(tally);
    ADD_TO_TOTAL(tally, PASTE(FOLD, WORDS)(sum));
}
