// A chain of `count` nodes, one to a cache line of `line` words, in an order that no prefetcher
// can guess. Each node holds the index of the next.

// The index of the chain's node number `position`. Every step of the shuffle can be undone, so
// each node comes once; repeating it until the value is in range keeps that so.
uint node(uint position, uint count, uint line, uint seed)
{
    uint bits = 32 - clz(count - 1), mask = (1u << bits) - 1, v = position % count;
    do {
        for (uint round = 0; round < 3; round++) {
            v = (v * RANDOM_STEP + seed) & mask;
            v ^= v >> (bits + 1) / 2;
        }
    } while (v >= count);
    return v * line;
}

__kernel void link_nodes(__global uint *nodes, uint count, uint line, uint seed)
{
    uint position = get_global_id(0);
    if (position < count)
        nodes[node(position, count, line, seed)] = node(position + 1, count, line, seed);
}

// Checks every link in the chain's order, `per_group` to a work-group. That leaves the caches as a
// whole lap of the chase would, in a fraction of the time.
__kernel void warm(__global const uint *nodes, uint count, uint line, uint seed, uint per_group,
                   __global uint *tally)
{
    uint right = 0, start = get_group_id(0) * per_group, end = min(start + per_group, count);
    for (uint first = start; first < end; first += get_local_size(0)) {
        uint position = first + get_local_id(0);
        if (position < end)
            right += nodes[node(position, count, line, seed)] == node(position + 1, count, line, seed);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    atomic_add(&tally[TOTAL], right);
}

#define FOUR(statement) statement; statement; statement; statement

// One work-item follows the chain for 16 * rounds + 1 steps. No load can start before the last has
// ended. The loop is unrolled by hand, since Mesa's llvmpipe cuts any loop short at 65535 rounds.
__kernel void chase(__global const uint *nodes, uint at, uint rounds, __global uint *tally)
{
    // The id is 0. But with an index that is plainly the same for all items, AMD's compiler uses
    // scalar loads, which have a cache of their own.
    at += get_global_id(0);
    for (uint round = 0; round < rounds; round++) {
        FOUR(FOUR(at = nodes[at]));
    }
    tally[TOTAL] += nodes[at];
    count_launch(tally);
}

#ifdef LOCAL_NODES
// The same chase through a copy of the chain in local memory. The chain is so short that copying
// it takes a few thousandths of the launch.
__kernel void local_chase(__global const uint *nodes, uint at, uint rounds, __global uint *tally)
{
    __local uint copy[LOCAL_NODES];
    for (uint n = get_local_id(0); n < LOCAL_NODES; n += get_local_size(0))
        copy[n] = nodes[n];
    barrier(CLK_LOCAL_MEM_FENCE);
    at += get_global_id(0);
    for (uint round = 0; round < rounds; round++) {
        FOUR(FOUR(at = copy[at]));
    }
    tally[TOTAL] += copy[at];
    count_launch(tally);
}
#endif
