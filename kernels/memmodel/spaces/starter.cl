// Lab "spaces": take one value through all four address spaces.
// Check it with: memmodel check spaces spaces.cl
#define GROUP_SIZE 64

// Step 1: declare the table {1, -1, 2, -2} here, in constant memory.

__kernel void MemoryModel(__global int *out, __global const int *in)
{
    size_t i = get_global_id(0);

    // Step 2: declare GROUP_SIZE ints in local memory, and copy in[i] to this item's slot.
    // Step 3: wait until the whole group has done so.
    // Step 4: in a private variable, add up this slot and the next three, wrapping in the group.
    // Step 5: multiply by the table's entry number (group % 4), and write that instead.
    out[i] = in[i];
}
