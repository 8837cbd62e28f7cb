// How a kernel proves that it did its work. The host defines the places in `tally`.

// Counts the launch, so that one which silently did nothing cannot pass for a fast one.
void count_launch(__global uint *tally)
{
    if (get_global_id(0) == 0)
        tally[LAUNCHES]++;
}

// Adds every work-item's `sum` to the total. Only one item of each group goes to global memory,
// and groups spread over several cache lines, so that this costs next to no bandwidth.
#define ADD_TO_TOTAL(tally, sum)                                                       \
    __local uint group_sum;                                                            \
    if (get_local_id(0) == 0)                                                          \
        group_sum = 0;                                                                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                      \
    atomic_add(&group_sum, sum);                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                      \
    if (get_local_id(0) == 0)                                                          \
        atomic_add(&tally[TOTAL + get_group_id(0) % TOTAL_SLOTS * SLOT_WORDS], group_sum)

// The sum of a vector's lanes.
#define FOLD1(v) (v)
#define FOLD2(v) (v.s0 + v.s1)
#define FOLD4(v) (FOLD2(v) + v.s2 + v.s3)
#define FOLD8(v) (FOLD4(v) + v.s4 + v.s5 + v.s6 + v.s7)
#define FOLD16(v) (FOLD8(v) + v.s8 + v.s9 + v.sa + v.sb + v.sc + v.sd + v.se + v.sf)

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
