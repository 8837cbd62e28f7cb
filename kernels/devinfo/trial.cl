// The doctor's last test: can the device build, run and return the right answer?
__kernel void trial(__global uint *words)
{
    uint i = get_global_id(0);
    words[i] = words[i] * 3 + i;
}
