/* An OpenCL.dll with no platform, which misbehaves in a way that only Windows has, as the variable
 * FAULT says. It first prints the fault's name and its own path, to show that it ran. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { PLATFORM_NOT_FOUND = -1001 };

static HINSTANCE self;

static int is_fault(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static int recurse(volatile const char *above) {
    volatile char frame[1024] = {*above};
    return *above ? 0 : recurse(frame) + frame[1];
}

/* The code is that of Microsoft's C++. */
static DWORD WINAPI throw(void *unused) {
    (void)unused;
    RaiseException(0xE06D7363, EXCEPTION_NONCONTINUABLE, 0, NULL);
    return 0;
}

/* A C runtime asks about standard input as it starts. This goes further, and reads it. */
static void use_standard_input(void) {
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    DWORD count = 0;
    char byte;
    GetFileType(input);
    SetFilePointer(input, 0, NULL, FILE_CURRENT);
    ReadFile(input, &byte, 1, &count, NULL);
}

static void chatter(void) {
    static const char line[] = "chatter through the handle\r\n";
    DWORD count;
    printf("chatter through printf\n");
    fflush(stdout);
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), line, sizeof line - 1, &count, NULL);
}

/* Starts a program that outlives its welcome, as a driver's compiler may. */
static void start_helper(void) {
    char command[MAX_PATH + 32] = "rundll32 ";
    STARTUPINFOA how = {.cb = sizeof how};
    PROCESS_INFORMATION helper;
    GetModuleFileNameA(self, command + strlen(command), MAX_PATH);
    strcat(command, ",linger");
    CreateProcessA(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &how, &helper);
}

__declspec(dllexport) void CALLBACK linger(void) {
    Sleep(120 * 1000);
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved) {
    (void)reserved;
    self = module;
    if (reason == DLL_PROCESS_ATTACH && is_fault("read-input")) use_standard_input();
    if (reason == DLL_PROCESS_DETACH && is_fault("hang-at-exit")) Sleep(INFINITE);
    return TRUE;
}

__declspec(dllexport) int WINAPI clGetPlatformIDs(unsigned room, void **platforms, unsigned *count) {
    char path[MAX_PATH];
    (void)room;
    (void)platforms;
    GetModuleFileNameA(self, path, sizeof path);
    fprintf(stderr, "fault %s in %s\n", getenv("FAULT"), path);
    fflush(stderr);
    if (is_fault("access")) *(volatile int *)platforms = room;
    if (is_fault("stack")) return recurse("");
    if (is_fault("instruction")) __builtin_trap();
    if (is_fault("abort")) abort();
    if (is_fault("throw")) WaitForSingleObject(CreateThread(NULL, 0, throw, NULL, 0, NULL), INFINITE);
    /* This is what Task Manager does. */
    if (is_fault("terminate")) TerminateProcess(GetCurrentProcess(), 1);
    if (is_fault("chatter")) chatter();
    if (is_fault("helper")) start_helper();
    if (is_fault("hang") || is_fault("helper")) Sleep(INFINITE);
    if (count) *count = 0;
    return PLATFORM_NOT_FOUND;
}
