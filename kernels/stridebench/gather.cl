// Reading and writing the rows of a shuffled table, from turn `first` on. The order is computed,
// so no index is loaded. Neighbouring items share a row, in pieces of `width` words.
//
// One kernel serves every width, by a branch that all items take alike, since a kernel for each
// would take longer to compile than the sweep takes to run. WIDEST leaves out the unused ones.

#define PARAMETERS(qualifier)                                                             \
    __global qualifier uint *restrict table, uint table_bits, uint row_bits, uint order_seed, \
    uint first, uint width, uint rounds, uint seed, __global uint *restrict tally

// The accesses of one round do not depend on each other, so they are all in flight together.
#define FOR_EACH_PLACE(words, statement)                                                  \
    uint step = get_local_size(0) * words;                                                \
    uint turn = first + get_group_id(0) * rounds * UNROLLED * step + get_local_id(0) * words; \
    _Pragma("unroll 1")                                                                   \
    for (uint round = 0; round < rounds; round++) {                                       \
        _Pragma("unroll")                                                                 \
        for (uint k = 0; k < UNROLLED; k++, turn += step) {                               \
            uint place = place_of(order, turn);                                           \
            statement;                                                                    \
        }                                                                                 \
    }

#define READ(type, words, lanes)                                                          \
    if (words <= WIDEST && width == words) {                                              \
        type sums = 0;                                                                    \
        FOR_EACH_PLACE(words, sums += *(__global const type *)(table + place));           \
        sum = FOLD##words(sums);                                                          \
    }

// The data is pseudo-random, since hardware may compress a constant.
#define WRITE(type, words, lanes)                                                         \
    if (words <= WIDEST && width == words) {                                              \
        FOR_EACH_PLACE(words,                                                             \
            type data = random_counter(place, seed) + lanes * RANDOM_STEP;                \
            RANDOM_MIX(data);                                                             \
            *(__global type *)(table + place) = data);                                    \
    }

#define AT_THE_WIDTH(ACCESS)                                                              \
    ACCESS(uint, 1, 0)                                                                    \
    ACCESS(uint2, 2, (uint2)(0, 1))                                                       \
    ACCESS(uint4, 4, (uint4)(0, 1, 2, 3))                                                 \
    ACCESS(uint8, 8, (uint8)(0, 1, 2, 3, 4, 5, 6, 7))                                     \
    ACCESS(uint16, 16, (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

__kernel void read_rows(PARAMETERS(const))
{
    Order order = order_of(table_bits, row_bits, order_seed);
    uint sum = 0;
    AT_THE_WIDTH(READ)
    count_launch(tally);
    ADD_TO_TOTAL(tally, sum);
}

__kernel void write_rows(PARAMETERS())
{
    Order order = order_of(table_bits, row_bits, order_seed);
    AT_THE_WIDTH(WRITE)
    count_launch(tally);
}
