// Loaded with LD_PRELOAD, it refuses every lock, as some parallel file systems do.

#include <cerrno>

// The standard headers declare this function, so the definition only takes its symbol.
extern "C" int refuse_lock(int descriptor, int operation) asm("flock");

int refuse_lock(int /*descriptor*/, int /*operation*/) {
  errno = ENOLCK;
  return -1;
}
