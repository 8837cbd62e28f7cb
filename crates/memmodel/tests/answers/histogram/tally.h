typedef struct {
    int of[256];
} Tally;

__attribute__((noinline)) void tally_clear(__local Tally *t)
{
    for (size_t b = get_local_id(0); b < 256; b += get_local_size(0))
        t->of[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__attribute__((noinline)) void tally_count(__local Tally *t, int value)
{
    atomic_inc(&t->of[value]);
}

__attribute__((noinline)) void tally_merge(__local Tally *t, __global int *bins)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t b = get_local_id(0); b < 256; b += get_local_size(0))
        atomic_add(&bins[b], t->of[b]);
}
