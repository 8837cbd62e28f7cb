// The classic strided addition: a fixed number of work-items loop over the elements.
__kernel void classic(__global float *z, __global const float *x, __global const float *y,
                      ulong count, ulong stride, ulong offset, uint seed, __global uint *tally)
{
    for (uint i = get_global_id(0); i < (uint)count; i += get_global_size(0)) {
        uint at = i * (uint)stride;
        z[at] = x[at] + y[at];
    }
    count_launch(tally);
}
