// Writing and checking a pattern. The host defines PER_ITEM, WITNESS_EVERY, RECORDS and the places
// in `tally`. A work-item takes PER_ITEM blocks a group's width apart: neighbours stay coalesced,
// and enough loads are in flight to fill the memory bus.

// Past this many errors only the count goes on, so that a dead chip cannot trip the watchdog.
#define DETAILED_ERRORS 65536

void report(__global uint *tally, ulong word, uint expected, uint actual)
{
    if (expected == actual)
        return;
    uint n = atomic_inc(&tally[DETAILED]);
    for (uint bit = 0; bit < 32; bit++)
        if ((expected ^ actual) >> bit & 1)
            atomic_inc(&tally[FLIPS + bit]);
    if (n < RECORDS)
        vstore4((uint4)((uint)word, (uint)(word >> 32), expected, actual), n, tally + RECORD);
}

// Kept out of line: it is rare, and a dozen copies would only slow the compiler.
__attribute__((noinline)) void count_errors(__global uint *tally, ulong block, uint4 expected, uint4 actual)
{
    int4 differs = expected != actual;
    uint wrong = -(differs.x + differs.y + differs.z + differs.w);
    uint before = atomic_add(&tally[ERRORS], wrong);
    if (before + wrong < before)
        atomic_inc(&tally[ERRORS + 1]);
    if (before < DETAILED_ERRORS) {
        report(tally, 4 * block + 0, expected.x, actual.x);
        report(tally, 4 * block + 1, expected.y, actual.y);
        report(tally, 4 * block + 2, expected.z, actual.z);
        report(tally, 4 * block + 3, expected.w, actual.w);
    }
}

// Works on `count` blocks from data[first], which is block number `origin` overall.
#define PARAMETERS \
    __global uint4 *data, ulong first, uint count, ulong origin, __global uint *tally, uint kind, \
    uint old_parameter, uint old_flip, uint new_parameter, uint new_flip, uint descending
#define ARGUMENTS \
    data, first, count, origin, tally, kind, \
    old_parameter, old_flip, new_parameter, new_flip, descending

__attribute__((always_inline)) void sweep(bool reads, bool writes, PARAMETERS)
{
    uint width = get_local_size(0);
    uint group = descending ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);
    uint start = group * width * PER_ITEM + get_local_id(0);
    data += first;

    uint4 seen[PER_ITEM];
#pragma unroll
    for (uint k = 0; k < PER_ITEM; k++)
        seen[k] = reads && start + k * width < count ? data[start + k * width] : (uint4)(0);

#pragma unroll
    for (uint k = 0; k < PER_ITEM; k++) {
        uint i = start + k * width;
        if (i >= count)
            break;
        if (reads) {
            uint4 expected = pattern(kind, origin + i, old_parameter) ^ old_flip;
            uint4 difference = seen[k] ^ expected;
            if (difference.x | difference.y | difference.z | difference.w)
                count_errors(tally, origin + i, expected, seen[k]);
            // No errors is also what a kernel that never ran would report, so the host gets a
            // sum of samples that it can recompute.
            if ((count - 1 - i) % WITNESS_EVERY == 0) {
                atomic_inc(&tally[WITNESSES]);
                atomic_add(&tally[WITNESS_SUM], seen[k].x + seen[k].y + seen[k].z + seen[k].w);
            }
        }
        if (writes && !(ALL_PATTERNS && kind == MODULO_OTHERS && is_marked(origin + i, new_parameter)))
            data[i] = pattern(kind, origin + i, new_parameter) ^ new_flip;
    }
}

__kernel void fill(PARAMETERS)    { sweep(false, true, ARGUMENTS); }
__kernel void check(PARAMETERS)   { sweep(true, false, ARGUMENTS); }
#if ALL_PATTERNS
__kernel void replace(PARAMETERS) { sweep(true, true, ARGUMENTS); }
#endif
