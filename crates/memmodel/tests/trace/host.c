// An ordinary OpenCL program that knows nothing of the tracer. It transposes a matrix twice, checks
// the result, and exits with its first argument if it has one.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 64, CELLS = SIDE * SIDE };

static const char *source =
    "kernel void flip(global int *out, global const int *in, int side) {\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    out[x * side + y] = in[y * side + x] + 1;\n"
    "}\n";

int main(int argc, char **argv)
{
    static cl_int cells[CELLS];
    for (int i = 0; i < CELLS; i++)
        cells[i] = 3 * i;

    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "flip", NULL);
    cl_mem buffers[2];
    for (int n = 0; n < 2; n++)
        buffers[n] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cells, cells, NULL);

    const cl_int side = SIDE;
    const size_t global[] = {SIDE, SIDE}, local[] = {32, 8};
    for (int n = 0; n < 2; n++) {
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[1 - n]);
        clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[n]);
        clSetKernelArg(kernel, 2, sizeof side, &side);
        clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL);
    }
    clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof cells, cells, 0, NULL, NULL);

    int right = 0;
    for (int i = 0; i < CELLS; i++)
        right += cells[i] == 3 * i + 2;
    printf("%d of %d cells are right\n", right, CELLS);
    return argc > 1 ? atoi(argv[1]) : 0;
}
