// The host's `Point` has the same fields in the same order.
typedef struct {
    float x, y, z;
} Point;

// Reflects each point in the plane x = `plane`. The last work-group may have items to spare.
__kernel void mirror(__global Point *points, uint count, float plane)
{
    size_t i = get_global_id(0);
    if (i < count)
        points[i].x = 2.0f * plane - points[i].x;
}
