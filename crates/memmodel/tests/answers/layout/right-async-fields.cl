// RIGHT: only the two needed fields are staged, with async_work_group_copy
__kernel void drift(__global float *out, __global const float *aos, __global const float *soa, float dt, int n)
{
    __local float x[GROUP_SIZE], vx[GROUP_SIZE];
    int first = get_group_id(0) * GROUP_SIZE, l = get_local_id(0);
    int count = min(GROUP_SIZE, n - first);
    if (count <= 0)
        return;
    event_t copies[2];
    copies[0] = async_work_group_copy(x, soa + first, count, 0);
    copies[1] = async_work_group_copy(vx, soa + 4 * n + first, count, 0);
    wait_group_events(2, copies);
    if (l < count)
        out[first + l] = x[l] + dt * vx[l];
}
