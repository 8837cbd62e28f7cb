// RIGHT: a grid-stride loop, with other names and restrict
kernel void scale(global int *restrict y, global int *restrict who, global const int *restrict x, int len)
{
    const uint me = get_global_id(0), step = get_global_size(0);
    for (uint i = me; i < (uint)len; i += step) {
        y[i] = 3 * x[i] + 1;
        who[i] = me;
    }
}
