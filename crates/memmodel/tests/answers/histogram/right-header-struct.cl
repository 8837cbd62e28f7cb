// RIGHT: the local bins are a struct with noinline functions, in a header
#include "tally.h"

__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    __local Tally tally;
    tally_clear(&tally);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        tally_count(&tally, in[i]);
    tally_merge(&tally, bins);
}
