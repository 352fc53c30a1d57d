// What kernels ask of the compiler's inliner.
#pragma once

#ifdef __OPTIMIZE__
#define LEARN_INLINE inline __attribute__((always_inline))
#else
#define LEARN_INLINE inline  // inlined but not optimised, every pack would take its own stack
#endif
// For a loop that needs every register to itself.
#define LEARN_APART __attribute__((noinline))
