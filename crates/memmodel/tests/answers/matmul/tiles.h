#define SIDE 16

typedef struct {
    float at[SIDE][SIDE];
} Tile;

__attribute__((noinline)) void load_tile(__local Tile *tile, __global const float *m, int down, int across, int n)
{
    int x = get_local_id(0), y = get_local_id(1);
    int row = down * SIDE + y, column = across * SIDE + x;
    tile->at[y][x] = row < n && column < n ? m[row * n + column] : 0.0f;
}
