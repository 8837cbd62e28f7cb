// No update is lost, but every work-item on the device queues for the same 256 words.
__kernel void histogram(__global int *bins, __global const int *in, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&bins[in[i]]);
}
