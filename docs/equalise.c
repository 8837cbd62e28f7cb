// The program of slow-kernel.md. It stretches the contrast of ten dull pictures, in three kernels,
// one of which is slow on purpose.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { PIXELS = 4096 * 2048, PIXELS_PER_ITEM = 64, LEVELS = 256, FRAMES = 10, MOST_PLATFORMS = 16 };

static const char *source =
    "kernel void to_grey(global uchar *grey, global const uchar4 *colour) {\n"
    "    uchar4 own = colour[get_global_id(0)];\n"
    "    grey[get_global_id(0)] = (77 * own.x + 150 * own.y + 29 * own.z) / 256;\n"
    "}\n"
    "\n"
    "kernel void count(global uint *bins, global const uchar *grey, int n) {\n"
    "    for (int i = get_global_id(0); i < n; i += get_global_size(0))\n"
    "        atomic_inc(&bins[grey[i]]);\n"
    "}\n"
    "\n"
    "kernel void stretch(global uchar *grey, global const uchar *table) {\n"
    "    grey[get_global_id(0)] = table[grey[get_global_id(0)]];\n"
    "}\n";

static void check(cl_int status, const char *doing)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d while %s\n", status, doing);
        exit(1);
    }
}

// The first GPU, or else the first device of any kind.
static cl_device_id choose_device(void)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count;
    check(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count), "looking for a driver");
    const cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_device_id device = NULL;
    for (int kind = 0; kind < 2; kind++)
        for (cl_uint n = 0; n < count && n < MOST_PLATFORMS; n++)
            if (clGetDeviceIDs(platforms[n], kinds[kind], 1, &device, NULL) == CL_SUCCESS)
                return device;
    check(CL_DEVICE_NOT_FOUND, "looking for a device");
    return device;
}

static cl_mem new_buffer(cl_context context, size_t bytes)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    check(status, "making a buffer");
    return buffer;
}

// Each kernel's first two parameters are buffers.
static cl_kernel new_kernel(cl_program program, const char *name, cl_mem first, cl_mem second)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "making a kernel");
    check(clSetKernelArg(kernel, 0, sizeof first, &first), "setting an argument");
    check(clSetKernelArg(kernel, 1, sizeof second, &second), "setting an argument");
    return kernel;
}

static void launch(cl_command_queue queue, cl_kernel kernel, size_t items)
{
    const size_t group = 256;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL), "launching");
}

static void upload(cl_command_queue queue, cl_mem buffer, const void *data, size_t bytes)
{
    check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL), "writing");
}

int main(void)
{
    cl_int status;
    cl_device_id device = choose_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "making a queue");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "making a program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building");

    static cl_uchar picture[4 * PIXELS];
    cl_uint random = 1;
    for (size_t i = 0; i < sizeof picture; i++) {
        random = 1664525 * random + 1013904223;
        picture[i] = 64 + (random >> 25);
    }
    cl_mem colour = new_buffer(context, sizeof picture);
    cl_mem grey = new_buffer(context, PIXELS);
    cl_mem bins = new_buffer(context, LEVELS * sizeof(cl_uint));
    cl_mem table = new_buffer(context, LEVELS);
    upload(queue, colour, picture, sizeof picture);

    cl_kernel to_grey = new_kernel(program, "to_grey", grey, colour);
    cl_kernel count = new_kernel(program, "count", bins, grey);
    cl_kernel stretch = new_kernel(program, "stretch", grey, table);
    const cl_int pixels = PIXELS;
    check(clSetKernelArg(count, 2, sizeof pixels, &pixels), "setting an argument");

    size_t counted = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        cl_uint counts[LEVELS] = {0};
        upload(queue, bins, counts, sizeof counts);
        launch(queue, to_grey, PIXELS);
        launch(queue, count, PIXELS / PIXELS_PER_ITEM);
        status = clEnqueueReadBuffer(queue, bins, CL_TRUE, 0, sizeof counts, counts, 0, NULL, NULL);
        check(status, "reading");

        // A level's new brightness is the share of the pixels that are no brighter.
        cl_uchar brightness[LEVELS];
        size_t no_brighter = 0;
        for (int level = 0; level < LEVELS; level++) {
            no_brighter += counts[level];
            brightness[level] = (LEVELS - 1) * no_brighter / PIXELS;
        }
        counted += no_brighter;
        upload(queue, table, brightness, sizeof brightness);
        launch(queue, stretch, PIXELS);
    }
    check(clFinish(queue), "waiting");
    printf("equalised %zu pixels\n", counted);
    return counted != (size_t)FRAMES * PIXELS;
}
