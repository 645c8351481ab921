// What the cuFFT conformance program checks with: a report that goes on after a mismatch, memory,
// and the DFT by its definition. It uses nothing of fftune's.
#pragma once

#include <cufftXt.h>

#include <complex>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace conformance {

struct Report {
  bool host = false;  ///< Pointers are host pointers, for fftune's host back end.
  int checks = 0;
  int mismatches = 0;

  bool check(bool holds, const std::string& what);
  bool expect(cufftResult got, cufftResult wanted, const std::string& what);
  /// For a status that cuFFT's manual does not fix. It is printed, so that two runs can be
  /// compared.
  static void note(int got, const std::string& what);
};

inline Report report;

#define EXPECT_STATUS(wanted, call) ::conformance::report.expect(call, CUFFT_##wanted, #call)
#define EXPECT_OK(call) EXPECT_STATUS(SUCCESS, call)
#define NOTE_STATUS(call) ::conformance::Report::note(call, #call)

enum class Where { device, managed, pinned };

std::shared_ptr<void> allocate(size_t bytes, Where where = Where::device);

/// Element [b][x][y][z] lies at b distance + ((x embed[1] + y) embed[2] + z) stride.
struct Side {
  std::vector<int> embed{};  ///< Empty means cuFFT's default layout.
  int stride = 1;
  int distance = 1;
};

struct Case {
  std::string name;
  cufftType type;
  std::vector<int> n;
  int batch = 1;
  bool in_place = false;
  int direction = CUFFT_FORWARD;
  Side input{};
  Side output{};
  bool half = false;  ///< Stored as f16, whatever the type says.
  Where where = Where::device;
};

/// Checks what `execute` makes of random data.
void check_values(const Case& test, const std::function<cufftResult(void*, void*)>& execute);

}  // namespace conformance
