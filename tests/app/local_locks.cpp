// Loaded with LD_PRELOAD, it grants every lock, as a file system does whose locks are local to a
// node. The node's name is that in NODE.

#include <cstddef>
#include <cstdio>
#include <cstdlib>

// The standard headers declare these functions, so the definitions only take their symbols.
extern "C" int grant_lock(int descriptor, int operation) asm("flock");
extern "C" int name_node(char* name, std::size_t size) asm("gethostname");

int grant_lock(int /*descriptor*/, int /*operation*/) { return 0; }

int name_node(char* name, std::size_t size) {
  const char* const node = std::getenv("NODE");
  return std::snprintf(name, size, "%s", node != nullptr ? node : "") < 0 ? -1 : 0;
}
