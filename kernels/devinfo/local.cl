// Never run. No compiler can do without this array, so a driver that counts local memory reports it.
__kernel void uses_local(__global int *data)
{
    __local int shared[16];
    shared[data[0]] = data[1];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[2] = shared[data[3]];
}
