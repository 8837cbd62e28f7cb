// The smallest useful kernel: one work-item for each element.
__kernel void square(__global uint *numbers)
{
    size_t i = get_global_id(0);
    numbers[i] *= numbers[i];
}
