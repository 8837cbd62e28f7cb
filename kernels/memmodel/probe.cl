// Follows a user's source, and tells the host how MEMMODEL_TYPE is laid out. The names are long so
// that none of the user's macros can touch them.
//
// C fills the members of a struct in order from a flat list, and compilers drop what is left over.
// So one list sets every number in any type to 1, another to -1, and their bytes show which
// numbers there are and where.

typedef MEMMODEL_TYPE memmodel_type MEMMODEL_BOUNDS;

#ifdef MEMMODEL_ALL
typedef struct { memmodel_type memmodel_value; char memmodel_end; } memmodel_sample;
__constant memmodel_sample memmodel_ones = { MEMMODEL_ALL(1) };
__constant memmodel_sample memmodel_minus_ones = { MEMMODEL_ALL(-1) };

// The item's id is 0, but the compiler cannot know that, so it reads memory and does not fold the
// padding away. With `volatile` instead, NVIDIA's driver fails the launch in some programs whose
// kernel has a `constant` parameter.
#define MEMMODEL_BYTE(space, sample, at) ((space char *)&sample)[at + get_global_id(0)]
#define MEMMODEL_REPORT(space, ones, minus_ones)                                               \
    for (int memmodel_at = 0;                                                                  \
         memmodel_at < sizeof(memmodel_type) && memmodel_at < MEMMODEL_SAMPLE_BYTES;           \
         memmodel_at++) {                                                                      \
        __global char *memmodel_to = (__global char *)(memmodel_answer + 1) + memmodel_at;     \
        memmodel_to[0] = MEMMODEL_BYTE(space, ones, memmodel_at);                              \
        memmodel_to[MEMMODEL_SAMPLE_BYTES] = MEMMODEL_BYTE(space, minus_ones, memmodel_at);    \
    }
#endif

__kernel void memmodel_probe(__global unsigned int *memmodel_answer)
{
    memmodel_answer[0] = sizeof(memmodel_type);
#ifdef MEMMODEL_ALL
    // Constants are preferred, since their padding is zero. But NVIDIA's compiler leaves out the
    // padding of a constant vector of three, which moves all that follows it, and so the end too.
    // Values that are known only at run time are stored one by one, each in its right place.
    if (sizeof(memmodel_type) < MEMMODEL_MOST_FIELDS
        && MEMMODEL_BYTE(__constant, memmodel_ones, sizeof(memmodel_type)) != 1) {
        int memmodel_one = get_global_size(0);
        memmodel_sample memmodel_own_ones = { MEMMODEL_ALL(memmodel_one) };
        memmodel_sample memmodel_own_minus_ones = { MEMMODEL_ALL(-memmodel_one) };
        MEMMODEL_REPORT(__private, memmodel_own_ones, memmodel_own_minus_ones)
    } else {
        MEMMODEL_REPORT(__constant, memmodel_ones, memmodel_minus_ones)
    }
#endif
}
