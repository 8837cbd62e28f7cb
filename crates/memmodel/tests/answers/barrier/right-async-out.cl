// RIGHT: mirrored into local memory, then a barrier, then async_work_group_copy writes it out
__kernel void reverse(__global int *out, __global const int *in)
{
    __local int staged[GROUP_SIZE];
    staged[GROUP_SIZE - 1 - get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t done = async_work_group_copy(out + get_group_id(0) * GROUP_SIZE, staged, GROUP_SIZE, 0);
    wait_group_events(1, &done);
}
