// RIGHT: the exchange and its barrier are in a noinline function in a header
#include "exchange.h"

__kernel void reverse(__global int *out, __global const int *in)
{
    __local int post[GROUP_SIZE];
    size_t i = get_global_id(0);
    out[i] = exchange(post, in[i], get_local_id(0) ^ (GROUP_SIZE - 1));
}
