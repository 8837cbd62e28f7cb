// The classic demo, in which one work-item also records what it sees at each step.
__constant int factors[4] = {1, -1, 2, -2};

__kernel void explain(__global int *out, __global const int *in, __global int *trace, uint watched)
{
    __local int shared[64];
    size_t i = get_global_id(0), slot = get_local_id(0);
    int own = in[i];
    shared[slot] = own;
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = 0;
    for (size_t k = 0; k < 4; k++) {
        int value = shared[(slot + k) % 64];
        sum += value;
        if (i == watched)
            trace[3 + k] = value;
    }
    int factor = factors[get_group_id(0) % 4];
    out[i] = sum * factor;

    if (i == watched) {
        trace[0] = get_group_id(0);
        trace[1] = slot;
        trace[2] = own;
        trace[7] = sum;
        trace[8] = factor;
    }
}
