/* A kernel's name as people write it. */
#ifndef WCLK_RING_KERNEL_NAME_H
#define WCLK_RING_KERNEL_NAME_H

#include <stdbool.h>
#include <stdint.h>

/* From nvcc's __PRETTY_FUNCTION__, "void ns::scan(T *) [with T = float; int N = 4]", makes "ns::scan<float, 4>".
 * After `namesakes` others of one signature it ends in " #2", " #3" and so on. The caller frees it. NULL if memory ran
 * out. */
char *wclk_kernel_name(const char *signature, uint32_t namesakes);

/* The same from a demangled static local, "each<f()::{lambda(int)#1}>(f()::{lambda(int)#1})::wclk_kernel_". */
char *wclk_kernel_name_around(const char *variable);

enum { WCLK_MANGLED_WORD_BYTES = 128 };

/* The last part of a kernel's name as a symbol would spell it: "4body" from "ns::body<4>". Or the part that owns that,
 * if there is one: "2op" from "ns::op<float>::operator()". */
void wclk_mangle_part(const char *name, bool is_owner, char word[WCLK_MANGLED_WORD_BYTES]);

/* Takes "./" and "folder/../" out of a path, in place: __FILE__ spells a header as each file reached it. */
char *wclk_tidy_path(char *path);

#endif
