// What each 16-byte block should hold. A block's number counts across all buffers, in 64 bits,
// so two addresses that share a cell disagree about its contents.

enum { RANDOM, OWN_ADDRESS, SOLID, WALKING, MODULO, MODULO_OTHERS };

// One 128-byte line in every twenty is marked.
bool is_marked(ulong block, uint parameter)
{
    return (uint)(block >> 3) % 20 == parameter % 20;
}

uint4 pattern(uint kind, ulong block, uint parameter)
{
    uint4 word = (uint)(4 * block) + (uint4)(0, 1, 2, 3);
    switch (ALL_PATTERNS ? kind : RANDOM) {
    case RANDOM:      return random_block(block, parameter);
    case OWN_ADDRESS: return word ^ (uint)(block >> 30) * RANDOM_STEP;
    case SOLID:       return (uint4)(parameter);
    case WALKING:     return (uint4)(1) << ((word + parameter) & 31);
    default:          return (uint4)(is_marked(block, parameter) ? parameter : ~parameter);
    }
}
