// Non-temporal stores go round the caches, so a CPU need not read a line that it will overwrite.
// They are an extension of Clang's, which a driver's compiler may lack.

#ifdef __has_builtin
#if __has_builtin(__builtin_nontemporal_store)
#define HAS_NON_TEMPORAL_STORES
#endif
#endif

__kernel void has_non_temporal_stores(__global uint *tally)
{
#ifdef HAS_NON_TEMPORAL_STORES
    tally[TOTAL] = 1;
#endif
    count_launch(tally);
}
