// Kernels on which a model of a warp can go wrong. No branch depends on the data, so the counts are
// the same for any input.

// In each round, another third of the items takes the branch.
__kernel void branch_in_loop(__global float *out, __global const float *in)
{
    int i = get_global_id(0), rounds = get_local_size(0) / 32;
    float sum = 0;
    for (int k = 0; k < rounds; k++)
        if ((i + k) % 3 == 0)
            sum += in[i + 512 * k];
    out[i] = sum;
}

// The two arms of a branch read and write, within a loop.
__kernel void both_arms(__global float *out, __global const float *in)
{
    int i = get_global_id(0), rounds = get_local_size(0) / 64;
    float sum = 0;
    for (int k = 0; k < rounds; k++) {
        if ((i >> k) & 1)
            sum += in[2 * i + k];
        else
            out[4096 * k + i] = sum;
    }
}

// The inner loop's length differs from item to item, and from round to round.
__kernel void nested_ragged(__global float *out, __global const float *in)
{
    int i = get_global_id(0), rounds = get_local_size(0) / 64;
    float sum = 0;
    for (int k = 0; k < rounds; k++)
        for (int j = 0; j <= (i + k) % 3; j++)
            sum += in[i + 64 * j + 1024 * k];
    out[i] = sum;
}

// Loops of up to 16 rounds, which a GPU's compiler unrolls.
__kernel void long_ragged(__global float *out, __global const float *in)
{
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k <= i % 16; k++)
        sum += in[i + 256 * k];
    out[i] = sum;
}

// A tree whose busy items are neighbours, and whose words are ever further apart.
__kernel void reduce_strided(__global float *out, __global const float *in)
{
    __local float sums[256];
    int l = get_local_id(0), size = get_local_size(0);
    sums[l] = in[get_global_id(0)];
    for (int step = 1; step < size; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (2 * step * l < size)
            sums[2 * step * l] += sums[2 * step * l + step];
    }
    if (l == 0)
        out[get_group_id(0)] = sums[0];
}

// Eight bytes an item, down the column of a tile.
__kernel void double_column(__global double *out, __global const double *in)
{
    __local double tile[16][16];
    int l = get_local_id(0);
    tile[l / 16][l % 16] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[l % 16][l / 16];
}

// Sixteen bytes an item, written in order and read two elements apart.
__kernel void wide_local(__global float4 *out, __global const float4 *in)
{
    __local float4 tile[256];
    int l = get_local_id(0);
    tile[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[2 * l % 256];
}

// Sixteen bytes an item, of which a whole warp wants the same eight elements.
__kernel void wide_shared(__global float4 *out, __global const float4 *in)
{
    __local float4 tile[256];
    int l = get_local_id(0);
    tile[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[l % 8];
}

// In groups of 40, every second warp has 8 items, and the last ones have nothing to do.
__kernel void partial_warps(__global float *out, __global const float *in)
{
    __local float tile[160];
    int l = get_local_id(0), i = get_global_id(0);
    tile[4 * l] = in[3 * i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 3979)
        out[i] = tile[4 * (39 - l)];
}

// In groups of 10 by 10, a warp spans four rows of bytes, and the last warp has 4 items.
__kernel void short_rows(__global uchar *out, __global const uchar *in)
{
    __local uchar tile[10][68];
    int x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * 100 + get_global_id(0);
    tile[y][x] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[x][y];
}
