// Why a candidate is rejected, as the database and the logs spell it.
#pragma once

namespace fftune::outcome {

inline constexpr const char* constraint = "constraint";
inline constexpr const char* compile = "compile";
inline constexpr const char* resources = "resources";
inline constexpr const char* runtime = "runtime";
inline constexpr const char* timeout = "timeout";
inline constexpr const char* wrong_result = "wrong result";
inline constexpr const char* slower = "slower";

}  // namespace fftune::outcome
