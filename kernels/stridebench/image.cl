// Fills an image with pseudo-random words. The four words of a pixel add up to the product of a
// word for its column and a word for its row, so the host knows the whole image's sum from its sides.
__kernel void paint(__write_only image2d_t image, uint width_bits, uint seed, uint column_seed,
                    uint row_seed)
{
    uint pixel = get_global_id(0);
    uint x = pixel & ((1u << width_bits) - 1), y = pixel >> width_bits;
    uint4 words = random_block(pixel, seed);
    words.w = random_word(x, column_seed) * random_word(y, row_seed) - words.x - words.y - words.z;
    write_imageui(image, (int2)(x, y), words);
}

// Reads every pixel once. A line is a row or a column, and a band is `per_item` lines. A group's
// items stand side by side along a band, which has room for 2^group_bits groups, and each reads
// across it. Images are often stored in small tiles, of which a single line would use only a part.
__kernel void scan(__read_only image2d_t image, uint by_columns, uint group_bits, uint per_item,
                   __global uint *tally)
{
    const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    uint group = get_group_id(0), band = group >> group_bits, line = band * per_item;
    uint along = (group - (band << group_bits)) * get_local_size(0) + get_local_id(0);
    int2 at = by_columns ? (int2)(line, along) : (int2)(along, line);
    int2 step = by_columns ? (int2)(1, 0) : (int2)(0, 1);
    uint4 sum = 0;
    // The counter differs between items, or PoCL would switch items after every round.
    for (uint read = along; read < along + per_item; read += READS) {
#pragma unroll
        for (uint k = 0; k < READS; k++, at += step)
            sum += read_imageui(image, exact, at);
    }
    count_launch(tally);
    ADD_TO_TOTAL(tally, FOLD4(sum));
}
