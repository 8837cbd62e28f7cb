/* An OpenCL driver with one platform and one device, for the doctor to find in the registry. When
 * it is asked for its devices, it crashes or hangs if the variable DRIVER_FAULT says so. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static int get_devices(void *platform, uint64_t type, unsigned room, void *devices, unsigned *count) {
    (void)platform, (void)type, (void)room, (void)devices;
    const char *fault = getenv("DRIVER_FAULT");
    if (fault && strcmp(fault, "crash") == 0) *(volatile int *)0 = 1;
    if (fault && strcmp(fault, "hang") == 0) Sleep(INFINITE);
    *count = 1;
    return 0;
}

static void *functions[] = {NULL, NULL, get_devices};
static void **platform = functions;

static int get_platforms(unsigned room, void **platforms, unsigned *count) {
    if (room > 0) *platforms = &platform;
    if (count) *count = 1;
    return 0;
}

__declspec(dllexport) void *clGetExtensionFunctionAddress(const char *name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? get_platforms : NULL;
}
