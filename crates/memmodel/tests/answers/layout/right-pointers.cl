// RIGHT: a pointer for each field, other names, restrict and fma
kernel void drift(global float *restrict next, global const float *restrict unused,
                  global const float *restrict fields, float step, int count)
{
    global const float *x = fields, *vx = fields + 4 * count;
    uint p = get_global_id(0);
    if (p >= (uint)count)
        return;
    next[p] = fma(step, vx[p], x[p]);
}
