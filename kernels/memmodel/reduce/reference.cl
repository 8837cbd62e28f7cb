// One work-item adds up the whole group's elements while the others stand idle.
__kernel void reduce(__global int *sums, __global const int *in, int n)
{
    int first = get_global_id(0);
    if (get_local_id(0) == 0) {
        int sum = 0;
        for (int i = first; i < min(first + GROUP_SIZE, n); i++)
            sum += in[i];
        sums[get_group_id(0)] = sum;
    }
}
