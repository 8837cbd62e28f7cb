// Runs one litmus test many times over, and counts its outcomes.
//
// An *instance* is one run of a test, with two words of its own, x and y. Each of its parties is
// played by another work-item. A *team* is the work-items that play a row of instances together:
// one group for each party, or with SAME_GROUP, one part of a group for each.
//
// The host defines PARTS, which is every party's code under every fence, and the places in `counts`.

#ifdef SAME_GROUP
#define SCOPE memory_scope_work_group
#else
#define SCOPE memory_scope_device
#endif

// Relaxed atomics order nothing by themselves, but only they let a fence promise anything.
#ifdef ATOMIC
#define LOAD(at) atomic_load_explicit((volatile __global atomic_uint *)(at), memory_order_relaxed, SCOPE)
#define STORE(at, value) \
    atomic_store_explicit((volatile __global atomic_uint *)(at), value, memory_order_relaxed, SCOPE)
#else
#define LOAD(at) (*(at))
#define STORE(at, value) (*(at) = (value))
#endif

#define NO_FENCE
#define MEM_FENCE mem_fence(CLK_GLOBAL_MEM_FENCE)
#define DEVICE_FENCE atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, DEVICE_ORDER, memory_scope_device)

uint hash(uint a, uint b)
{
    uint value = a * 0x9E3779B1u + b;
    value = (value ^ value >> 16) * 0x85EBCA6Bu;
    return value ^ value >> 13;
}

// x and y lie in different halves of `words`, so that they share no cache line.
#define X(instance) (words + (instance) * spread)
#define Y(instance) (words + (instances + ((instance) + seed % instances) % instances) * spread)

// Waits for the team's other groups, so that the parties start together. They may not be running at
// all, so every look costs patience, and a group that has none left goes on alone.
void meet(volatile __global uint *arrivals, uint awaited, uint *patience)
{
    uint arrived = atomic_inc(arrivals) + 1;
    for (; arrived < awaited && *patience > 0; --*patience)
        arrived = atomic_add(arrivals, 0);
}

__kernel void play(volatile __global uint *words, volatile __global uint *scratch,
                   __global uint *reports, uint instances, uint spread, uint seed, uint stamp,
                   uint parties, uint lanes, uint rounds, uint first_part, uint group_step,
                   uint most_stress, uint peeks)
{
    // The step has no factor in common with the number of groups, so this shuffles them.
    uint place = (get_group_id(0) * group_step + seed % get_num_groups(0)) % get_num_groups(0);
#ifdef SAME_GROUP
    uint party = get_local_id(0) / lanes, team = place;
#else
    uint party = place % parties, team = place / parties;
    uint patience = PATIENCE;
#endif
    // The lanes are a power of two, so an odd factor shuffles them.
    uint lane = (get_local_id(0) * (hash(seed, party) | 1) + hash(party, seed)) & (lanes - 1);

    for (uint round = 0; round < rounds; round++) {
        uint instance = (team * rounds + round) * lanes + lane;
        volatile __global uint *x = X(instance), *y = Y(instance);
        // A word that is already in this core's cache is quicker to load, and slower for the others
        // to store.
        if (peeks >> 2 * party & 1)
            (void)LOAD(x);
        if (peeks >> 2 * party & 2)
            (void)LOAD(y);
#ifndef SAME_GROUP
        if (get_local_id(0) == 0)
            meet(scratch + (STRESS_LINES + team) * LINE_WORDS, (round + 1) * parties, &patience);
#endif
        // This only lines the items up. It comes before all of the test, so it orders none of it.
        barrier(CLK_LOCAL_MEM_FENCE);
        // Stores to a few lines that all teams fight over fill the queues in front of the test, and
        // their number shifts the parties against each other.
        uint chance = hash(hash(stamp, round), place * parties + party);
        for (uint k = chance % (most_stress + 1); k > 0; k--)
            scratch[hash(chance, k) % STRESS_LINES * LINE_WORDS + lane % LINE_WORDS] = k;

        uint a = 0, b = 0, c = 0, d = 0;
        switch (first_part + party) { PARTS }
        // The stamp shows that this party has played this instance, in this launch.
        bool is_possible = max(max(a, b), max(c, d)) < 3;
        uint report = is_possible ? stamp << 8 | (a + 3 * b + 9 * c + 27 * d) : 0;
        // Three parties leave a quarter of a group without a part.
        if (party < parties)
            reports[party * instances + instance] = report;
    }
}

// Counts each outcome, which is a, b, c, d, x and y as digits in base 3, and clears the words.
__kernel void count(__global uint *words, __global uint *scratch, __global const uint *reports,
                    uint instances, uint spread, uint seed, uint stamp, uint parties, uint teams,
                    __global uint *counts)
{
    __local uint own[SPOILT + 1];
    for (uint at = get_local_id(0); at <= SPOILT; at += get_local_size(0))
        own[at] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint instance = get_global_id(0); instance < instances; instance += get_global_size(0)) {
        uint x = *X(instance), y = *Y(instance), outcome = 81 * x + 243 * y;
        bool is_whole = x < 3 && y < 3;
        for (uint party = 0; party < parties; party++) {
            uint report = reports[party * instances + instance];
            is_whole &= report >> 8 == stamp;
            outcome += report & 255;
        }
        atomic_inc(&own[is_whole ? min(outcome, (uint)SPOILT) : SPOILT]);
        *X(instance) = *Y(instance) = 0;
        if (instance < teams)
            scratch[(STRESS_LINES + instance) * LINE_WORDS] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint at = get_local_id(0); at <= SPOILT; at += get_local_size(0))
        if (own[at] > 0)
            atomic_add(&counts[at], own[at]);
}
