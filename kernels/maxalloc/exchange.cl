// Block moves. Unlike a sweep, this writes what it has read, wrong or right, and turns the memory
// bus between two distant places all the time.

// Exchanges the `count` blocks from data[lower] with those from data[upper]. They do not overlap.
__kernel void exchange(__global uint4 *data, ulong lower, ulong upper, uint count, __global uint *tally)
{
    uint width = get_local_size(0);
    uint start = get_group_id(0) * width * PER_ITEM + get_local_id(0);

#pragma unroll
    for (uint k = 0; k < PER_ITEM; k++) {
        uint i = start + k * width;
        if (i >= count)
            break;
        uint4 from_lower = data[lower + i];
        uint4 from_upper = data[upper + i];
        data[lower + i] = from_upper;
        data[upper + i] = from_lower;
        if ((count - 1 - i) % WITNESS_EVERY == 0)
            atomic_inc(&tally[WITNESSES]);
    }
}
