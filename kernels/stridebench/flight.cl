// Chains of loads, `steps` long, through a table from turn `first` on. Each load's address depends
// on the last one's data, through `zero`, which the compiler cannot know to be 0. So a chain has
// exactly one load in flight.

#define PARAMETERS                                                                      \
    __global const uint *table, uint table_bits, uint row_bits, uint order_seed, uint first, \
    uint steps, uint chains, uint zero, __global uint *tally

#ifdef MOST_CHAINS
// A CPU's core runs one item at a time, so the item itself keeps several chains going. They load
// whole cache lines, in a shuffled order, or the prefetchers would run ahead of them.
__kernel void flight(PARAMETERS)
{
    Order order = order_of(table_bits, row_bits, order_seed);
    uint turn = first + get_global_id(0) * steps * chains * 16;
    uint awaited[MOST_CHAINS] = {0};
    uint16 sums = 0;
    for (uint step = 0; step < steps; step++) {
        for (uint chain = 0; chain < chains; chain++, turn += 16) {
            uint16 line = *(__global const uint16 *)(table + place_of(order, turn) + awaited[chain]);
            awaited[chain] = line.s0 & zero;
            sums += line;
        }
    }
    count_launch(tally);
    ADD_TO_TOTAL(tally, FOLD16(sums));
}
#else
// Each item is one chain, and neighbouring items load neighbouring 16 bytes.
__kernel void flight(PARAMETERS)
{
    uint last_block = (1u << (table_bits - 2)) - 1, block = first / 4 + get_global_id(0);
    uint stride = get_global_size(0), sum = 0;
    for (uint step = 0; step < steps; step++) {
        uint4 words = ((__global const uint4 *)table)[block & last_block];
        block += stride + (words.x & zero);
        sum += FOLD4(words);
    }
    count_launch(tally);
    ADD_TO_TOTAL(tally, sum);
}
#endif
