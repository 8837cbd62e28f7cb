// Random data for the copy, since hardware may compress zeros or a ramp.
__kernel void fill(__global uint4 *data, uint seed)
{
    data[get_global_id(0)] = random_block(get_global_id(0), seed);
}
