// Follows a user's source, and tells the host how MEMMODEL_TYPE is laid out. The names are long so
// that none of the user's macros can touch them.
//
// C fills the members of a struct in order from a flat list, and compilers drop what is left over.
// So one list sets every number in any type to 1, another to -1, and their bytes show which
// numbers there are and where.

typedef MEMMODEL_TYPE memmodel_type;

#ifdef MEMMODEL_ALL
__constant struct { memmodel_type memmodel_value; }
    memmodel_ones = { MEMMODEL_ALL(1) }, memmodel_minus_ones = { MEMMODEL_ALL(-1) };
#endif

__kernel void memmodel_probe(__global unsigned int *memmodel_answer)
{
    memmodel_answer[0] = sizeof(memmodel_type);
#ifdef MEMMODEL_ALL
    __global char *memmodel_to = (__global char *)(memmodel_answer + 1);
    for (int memmodel_at = 0;
         memmodel_at < sizeof(memmodel_type) && memmodel_at < MEMMODEL_SAMPLE_BYTES;
         memmodel_at++) {
        memmodel_to[memmodel_at] = ((__constant volatile char *)&memmodel_ones)[memmodel_at];
        memmodel_to[MEMMODEL_SAMPLE_BYTES + memmodel_at] =
            ((__constant volatile char *)&memmodel_minus_ones)[memmodel_at];
    }
#endif
}
