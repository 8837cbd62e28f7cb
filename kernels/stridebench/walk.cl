// The timed kernels of `stride`, `offset` and `stream`. Each visits the elements
// offset, offset + stride, ... of its arrays, `count` in all.
//
// The host includes this file once for each shape. It defines NAME, the element type T, the
// operation, and PER_ITEM. For the kernels that see only bits, an element is PIECES of BITS:
// a uchar, a ushort, or a WORD_VECTOR of WORDS uints.

// A very long run is walked in four parts at once, which keeps more of a CPU's prefetchers busy.
#define LANES (PER_ITEM > 2048 && PER_ITEM % 4 == 0 ? 4 : 1)

// A work-item's elements lie a group's width apart, so that neighbouring items always touch
// neighbouring elements. Testing the bound once lets the compiler start all the loads together.
// A CPU's long runs are vectorised only where the compiler can see that the step is 1, and
// are not unrolled, which would take some compilers minutes.
#define FOR_EACH_ELEMENT(statement)                                          \
    ulong width = get_local_size(0);                                         \
    ulong first = get_group_id(0) * width * PER_ITEM + get_local_id(0);      \
    ulong i = offset + first * stride, step = width * stride;                \
    bool whole = first + (PER_ITEM - 1) * width < count;                     \
    if (PER_ITEM > 64 && whole && step == 1) {                               \
        for (ulong at = i, end = i + PER_ITEM / LANES; at < end; at++) {     \
            _Pragma("unroll")                                                \
            for (uint lane = 0; lane < LANES; lane++) {                      \
                i = at + lane * (PER_ITEM / LANES);                          \
                statement;                                                   \
            }                                                                \
        }                                                                    \
    } else if (PER_ITEM > 64 && whole) {                                     \
        for (uint k = 0; k < PER_ITEM; k++, i += step) { statement; }        \
    } else if (whole) {                                                      \
        _Pragma("unroll")                                                    \
        for (uint k = 0; k < PER_ITEM; k++, i += step) { statement; }        \
    } else {                                                                 \
        for (; first < count; first += width, i += step) { statement; }      \
    }                                                                        \
    count_launch(tally)

#define FOR_EACH_PIECE(statement) \
    FOR_EACH_ELEMENT(for (ulong p = i * PIECES; p < (i + 1) * PIECES; p++) { statement; })

#define PARAMETERS(type)                                                                      \
    __global type *restrict z, __global const type *restrict x, __global const type *restrict y, \
    ulong count, ulong stride, ulong offset, uint seed, __global uint *restrict tally

// Where piece `p` lies within its 32-bit word.
#define SHIFT(p) (8 * (uint)((p) * sizeof(BITS) % 4))

// The host asks for non-temporal stores only where `stores.cl` has found them.
#ifdef NON_TEMPORAL
#define STORE(place, value) __builtin_nontemporal_store(value, &place)
#else
#define STORE(place, value) place = value
#endif

#if defined(COPY)
__kernel void NAME(PARAMETERS(T)) { FOR_EACH_ELEMENT(STORE(z[i], x[i])); }
#elif defined(MUL)
__kernel void NAME(PARAMETERS(T)) { FOR_EACH_ELEMENT(STORE(z[i], (T)(2) * x[i])); }
#elif defined(ADD)
__kernel void NAME(PARAMETERS(T)) { FOR_EACH_ELEMENT(STORE(z[i], x[i] + y[i])); }
#elif defined(TRIAD)
__kernel void NAME(PARAMETERS(T)) { FOR_EACH_ELEMENT(STORE(z[i], x[i] + (T)(2) * y[i])); }

#elif defined(UPDATE)
// Adds to every word in place. Integers stay exact however many launches pile up, so the result
// shows whether each launch reached each word. Elements are at least a word long.
__kernel void NAME(PARAMETERS(BITS)) { FOR_EACH_PIECE(z[p] += seed); }

#elif defined(WRITE)
// Writes pseudo-random data, since hardware may compress a constant.
__kernel void NAME(PARAMETERS(BITS))
{
    FOR_EACH_PIECE(
        WORD_VECTOR words = random_counter(p * sizeof(BITS) / 4, seed) + LANE_NUMBERS * RANDOM_STEP;
        RANDOM_MIX(words);
        STORE(z[p], (BITS)(words >> SHIFT(p))));
}

#else
// `read` and `dot` add integers, whose sum is exact in any order: one wrong element changes it.
__kernel void NAME(PARAMETERS(BITS))
{
    WORD_VECTOR sum = 0;
#ifdef DOT
    FOR_EACH_PIECE(sum += x[p] * y[p]);
#else
    FOR_EACH_PIECE(sum += (WORD_VECTOR)x[p] << SHIFT(p));
#endif
    ADD_TO_TOTAL(tally, PASTE(FOLD, WORDS)(sum));
}
#endif
