// Looks up entries of one table, in each space that it can be kept in. The kernels differ only in
// how an entry is read, and the host sets the order with `team_bits`, `lane_mask` and `step`.
//
// On each leg, a team of 2^team_bits neighbouring items starts at a random entry and moves by `step`.
// `lane_mask` spreads its members over the next entries. No lookup waits for another's result.
#define WALK                                                                                  \
    uint mask, uint team_bits, uint lane_mask, uint step, uint first_weight, uint legs,       \
        uint rounds, uint seed

// `entry` reads the table at `index`. The loops' counters differ between items, or PoCL would
// switch items after every round.
#define LOOK_UP(entry)                                                                        \
    uint item = get_global_id(0), team = item >> team_bits, sum = 0;                          \
    for (uint leg = team * legs; leg < (team + 1) * legs; leg++) {                            \
        uint at = random_word(leg, seed) * step + (item & lane_mask);                         \
        _Pragma("unroll 1") for (uint round = item; round < item + rounds; round++) {         \
            _Pragma("unroll") for (uint k = 0; k < READS; k++, at += step) {                  \
                uint index = at & mask;                                                       \
                sum += entry;                                                                 \
            }                                                                                 \
        }                                                                                     \
    }                                                                                         \
    count_launch(tally);                                                                      \
    ADD_TO_TOTAL(tally, item == team << team_bits ? sum * first_weight : sum)

__kernel void table_global(__global const uint *restrict table, WALK, __global uint *restrict tally)
{
    LOOK_UP(table[index]);
}

__kernel void table_constant(__constant uint *table, WALK, __global uint *tally)
{
    LOOK_UP(table[index]);
}

__kernel void table_local(__global const uint *table, WALK, __global uint *tally, __local uint *copy)
{
    for (uint i = get_local_id(0); i <= mask; i += get_local_size(0))
        copy[i] = table[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    LOOK_UP(copy[index]);
}

#if WITH_IMAGES
// The image holds the table row by row.
#define PLACE(index) (int2)((index) & ((1u << width_bits) - 1), (index) >> width_bits)

__kernel void copy_to_image(__global const uint *table, __write_only image2d_t image, uint width_bits)
{
    uint index = get_global_id(0);
    write_imageui(image, PLACE(index), (uint4)(table[index]));
}

__kernel void table_image(__read_only image2d_t table, WALK, __global uint *tally, uint width_bits)
{
    const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    LOOK_UP(read_imageui(table, exact, PLACE(index)).x);
}
#endif
