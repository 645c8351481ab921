// How the host runtime calls a kernel that the host compiler has built.
#pragma once

namespace fftune::host {

/// What a thread waits for. The prelude has the same numbers.
enum class Barrier : int {
  block,
  cluster,       ///< It also makes each block's shared memory visible to the others.
  cluster_exit,  ///< This one does not.
  turn,          ///< Other blocks may run, before it looks at a counter.
  announcement,  ///< It has raised a counter. Other blocks may run, before even its own threads.
  end,           ///< The thread has left the kernel.
};

/// The prelude declares the same struct.
struct Thread {
  int thread;
  int block;
  void* shared;
  void (*barrier)(Thread*, Barrier, int line);
  unsigned char* const* peers;  ///< What each block of the cluster has made visible.
  bool awaited;                 ///< It has waited for the previous kernel.
};

/// False, with nothing done, if the kernel's operands do not take just that many bytes.
using Entry = bool (*)(const void* arguments, unsigned long bytes, Thread* self);

}  // namespace fftune::host
