// Lab "transpose": `in` has `height` rows of `width` ints; out[x * height + y] = in[y * width + x].
// A work-group handles one tile of 32 x 32. It is 32 items wide and get_local_size(1) high, so
// each item moves several elements. Tiles at the edges reach past the matrix.
// The answer below is right, but neighbouring items write a whole row apart.
// Check it with: memmodel check transpose transpose.cl
#define TILE 32

__kernel void transpose(__global int *out, __global const int *in, int width, int height)
{
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE, column = get_local_id(0);

    // Step 1: copy the tile to local memory, row by row, and wait for the group.
    // Step 2: write it out row by row of `out`, reading the local copy column by column.
    // Step 3: make the local rows one word longer, and compare the counts.
    for (int row = get_local_id(1); row < TILE; row += get_local_size(1))
        if (left + column < width && top + row < height)
            out[(left + column) * height + top + row] = in[(top + row) * width + left + column];
}
