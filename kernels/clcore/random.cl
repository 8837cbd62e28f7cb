// Pseudo-random data that depends only on a word's position and a seed, so that any work-item,
// and the host, can say what a word should hold without keeping a copy.
//
// It takes six 32-bit operations a word, which a GPU hides behind its memory traffic. Each step
// can be undone, so no two words in one 16 GiB region are equal and aliased addresses show.

#define RANDOM_STEP 0x9E3779B1u

// The counter of the word at `position`. The next word's counter is RANDOM_STEP more.
uint random_counter(ulong position, uint seed)
{
    return (uint)position * RANDOM_STEP + (uint)(position >> 32) * 0x7FEB352Du + seed;
}

// Turns counters into data, in place. A macro, so that it serves every vector width.
#define RANDOM_MIX(v) ((v) ^= (v) >> 16, (v) *= 0x85EBCA6Bu, (v) ^= (v) >> 13)

uint random_word(ulong position, uint seed)
{
    uint word = random_counter(position, seed);
    RANDOM_MIX(word);
    return word;
}

// The four words of the 16-byte block number `block`.
uint4 random_block(ulong block, uint seed)
{
    uint4 words = random_counter(4 * block, seed) + (uint4)(0, 1, 2, 3) * RANDOM_STEP;
    RANDOM_MIX(words);
    return words;
}
