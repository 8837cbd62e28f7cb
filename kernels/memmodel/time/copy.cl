// The copy that a user's kernel is held against. The host includes it once for each shape, with
// NAME and PER_ITEM defined. An item's blocks lie a group's width apart, so that neighbouring items
// always touch neighbouring blocks.
__kernel void NAME(__global uint4 *restrict to, __global const uint4 *restrict from)
{
    size_t width = get_local_size(0);
    size_t first = get_group_id(0) * width * PER_ITEM + get_local_id(0);
    for (uint k = 0; k < PER_ITEM; k++)
        to[first + k * width] = from[first + k * width];
}
