// RIGHT: the two halves are noinline functions in a header, on a flat tile
#include "tile_io.h"

__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    __local int tile[SIDE * PITCH];
    int2 corner = (int2)(get_group_id(0), get_group_id(1)) * SIDE;
    fetch(tile, in, corner, (int2)(width, height));
    barrier(CLK_LOCAL_MEM_FENCE);
    put_turned(tile, out, corner.yx, (int2)(height, width));
}
