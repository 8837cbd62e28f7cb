#define SIDE 32
#define PITCH 33
#define EACH_ROW(y) for (int y = get_local_id(1); y < SIDE; y += get_local_size(1))

__attribute__((noinline)) void fetch(__local int *tile, __global const int *m, int2 at, int2 size)
{
    int x = get_local_id(0);
    EACH_ROW(y)
        if (at.x + x < size.x && at.y + y < size.y)
            tile[y * PITCH + x] = m[(at.y + y) * size.x + at.x + x];
}

__attribute__((noinline)) void put_turned(__local int *tile, __global int *m, int2 at, int2 size)
{
    int x = get_local_id(0);
    EACH_ROW(y)
        if (at.x + x < size.x && at.y + y < size.y)
            m[(at.y + y) * size.x + at.x + x] = tile[x * PITCH + y];
}
