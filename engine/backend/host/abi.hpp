// How the host runtime calls a kernel that the host compiler has built.
#pragma once

namespace fftune::host {

/// The prelude declares the same struct.
struct Thread {
  int thread;
  int block;
  void* shared;
  void (*barrier)(Thread*);
  unsigned char* const* peers;  ///< The shared memory of each block of the cluster.
};

using Entry = void (*)(const void* input, void* output, const void* tables, double scale, int count,
                       int ahead, int sign, Thread* self);

}  // namespace fftune::host
