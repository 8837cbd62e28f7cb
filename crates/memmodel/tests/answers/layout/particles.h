#define POSITION_X 0
#define VELOCITY_X 4

typedef __global const float *columns;

__attribute__((noinline)) float field(columns all, int n, int which, int particle)
{
    return all[which * n + particle];
}
