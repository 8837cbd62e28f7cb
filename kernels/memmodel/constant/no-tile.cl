// No tile: nine loads of the input for each element, and nine of the filter, from FILTER_SPACE.
#define RADIUS 4
#define TAPS (2 * RADIUS + 1)

__kernel void convolve(__global int *out, __global const int *in, FILTER_SPACE int *filter, int n)
{
    int i = get_global_id(0), sum = 0;
    // With STAGGERED, each item starts at another tap. The sum is the same, but a warp then asks
    // for all nine entries of the filter at once, and constant memory serves them one by one.
    int first = STAGGERED ? i % TAPS : 0;
    for (int step = 0; step < TAPS; step++) {
        int k = first + step < TAPS ? first + step : first + step - TAPS;
        int at = i + k - RADIUS;
        if (at >= 0 && at < n)
            sum += filter[k] * in[at];
    }
    if (i < n)
        out[i] = sum;
}
