// Lab "histogram": count how often each value from 0 to 255 occurs in `in`. `bins` starts at zero.
// Check it with: memmodel check histogram histogram.cl
#define BINS 256

__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    // Step 1: two work-items can read the same count, and both write it plus one. Mend that.
    // Step 2: count in local bins, which the group must first set to zero, and add those to
    //         `bins` at the end. A group may have fewer items than there are bins.
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        bins[in[i]]++;
}
