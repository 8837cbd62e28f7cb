/* The little that a Rust program needs of Microsoft's static start-up code: an entry point, and the
 * directory of thread-local storage. The linker sorts sections by what follows the dollar sign. */
#include <windows.h>

#define IN_SECTION(name) __attribute__((section(name), used))

int _fltused;
ULONG _tls_index;
IN_SECTION(".tls") char _tls_start = 0;
IN_SECTION(".tls$ZZZ") char _tls_end = 0;
IN_SECTION(".CRT$XLA") const PIMAGE_TLS_CALLBACK before_callbacks = NULL;
IN_SECTION(".CRT$XLZ") const PIMAGE_TLS_CALLBACK after_callbacks = NULL;

const IMAGE_TLS_DIRECTORY _tls_used = {
    .StartAddressOfRawData = (ULONG_PTR)&_tls_start,
    .EndAddressOfRawData = (ULONG_PTR)&_tls_end,
    .AddressOfIndex = (ULONG_PTR)&_tls_index,
    .AddressOfCallBacks = (ULONG_PTR)&before_callbacks + sizeof before_callbacks,
};

/* A panic names the table of C++'s type_info, and never calls through it. */
const void *const type_info_table __asm__("\"??_7type_info@@6B@\"") = NULL;

int main(int count, char **words);

/* Rust reads the command line from Windows. */
void mainCRTStartup(void) {
    ExitProcess(main(0, NULL));
}
