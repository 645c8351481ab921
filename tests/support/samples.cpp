#include "tests/support/samples.hpp"

#include "engine/pipeline/workload.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {

std::vector<std::string> workload_files() {
  std::vector<std::string> files;
  for (const auto& entry :
       std::filesystem::directory_iterator(build_directory() / "share/workloads")) {
    files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<Problem> workload_problems() { return read_problems(workload_files()); }

std::vector<PassSample> every_kind_of_pass(const DeviceInfo& device) {
  using enum Method;
  const auto one = [](Factor factor, int tile, int threads) {
    return Pass{{std::move(factor)}, tile, threads};
  };
  const auto staged = [](Pass pass) {
    pass.staged_load = pass.staged_store = true;
    return pass;
  };
  const auto convolution = [&] {
    return Recipe{{one({0, 18, conv_forward, {6, 3}}, 8, 48),
                   one({0, 16, conv_middle, {4, 4}}, 3, 12),
                   one({0, 18, conv_backward, {18}}, 8, 8)}};
  };
  Pass knobs = one({0, 360, direct, {6, 10, 6}}, 3, 100);
  knobs.exchange = Exchange::reorder;
  knobs.twiddles = Twiddles::split;
  knobs.prefetch = device.prefetches;
  knobs.early_launch = device.launches_early;
  knobs.resident = device.caps_registers ? 2 : 0;
  Pass interleaved = staged(one({0, 61, rader, {6, 10}}, 4, 40));
  interleaved.interleave = true;
  const auto sample = [](const char* kind, const char* token, Recipe recipe) {
    return PassSample{kind, parse_problem(token), std::move(recipe)};
  };
  std::vector<PassSample> samples{
      sample("rows", "c2c:f32:512:b5", {{one({0, 512, direct, {8, 8, 8}}, 2, 128)}}),
      sample("knobs", "c2c:f64:360:b7:inverse", {{knobs}}),
      sample("staged f16", "c2c:f16:17:b70", {{staged(one({0, 17, direct, {17}}, 64, 64))}}),
      sample("rader", "c2c:f32:61:b9:inplace", {{staged(one({0, 61, rader, {6, 10}}, 4, 40))}}),
      sample("interleaved rader", "c2c:f32:61:b9", {{interleaved}}),
      sample("bluestein", "c2c:f64:83:b5", {{one({0, 83, bluestein, {12, 14}}, 3, 42)}}),
      sample("real bluestein", "r2c:f32:94:b5", {{one({0, 94, bluestein, {3, 47}}, 3, 141)}}),
      sample("bluestein to reals", "c2r:f64:80:b5:inplace",
             {{staged(one({0, 80, bluestein, {10, 12}}, 3, 36))}}),
      sample("r2c bf16", "r2c:bf16:225:b5", {{one({0, 225, direct, {15, 15}}, 4, 60)}}),
      sample("staged r2c", "r2c:f32:256:b7", {{staged(one({0, 256, direct, {16, 16}}, 2, 32))}}),
      sample("c2r", "c2r:f32:240:b5:inplace", {{staged(one({0, 240, direct, {5, 6, 8}}, 2, 64))}}),
      sample("plane", "r2c:f32:24x20:b3",
             {{{{{1, 20, direct, {4, 5}}, {0, 24, direct, {6, 4}}}, 2, 70}}}),
      sample("plane and columns", "c2r:f64:13x8x10:b2",
             {{one({0, 13, rader, {12}}, 16, 16),
               {{{1, 8, direct, {8}}, {2, 10, direct, {2, 5}}}, 3, 48}}}),
      sample("four-step", "c2c:f32:1920:b3",
             {{one({0, 48, direct, {6, 8}}, 16, 128), one({0, 40, direct, {40}}, 32, 32)}}),
      sample("prime factor in a tile", "c2c:f32:402:b3",
             {{{{{0, 6, direct, {6}}, {0, 67, rader, {6, 11}}}, 2, 132}}}),
      sample("split r2c", "r2c:f64:1050:b2",
             {{one({0, 30, direct, {6, 5}}, 8, 48), one({0, 35, direct, {7, 5}}, 8, 56)}}),
      sample("split c2r", "c2r:f32:1050:b2",
             {{one({0, 30, direct, {6, 5}}, 8, 48), one({0, 35, direct, {7, 5}}, 8, 56)}}),
      sample("long convolution", "c2c:f32:139:b3", convolution()),
      sample("long real convolution", "c2r:f32:192:b3", convolution()),
      sample("long convolution of reals", "r2c:f64:191:b3", convolution()),
  };
  const auto chained = [](Recipe recipe) {
    for (Pass& pass : recipe.passes) {
      pass.threads = 48;
      pass.lag = &pass == &recipe.passes.front() ? 0 : 4096;
    }
    return recipe;
  };
  if (device.chains_passes) {
    const Recipe split{{one({0, 30, direct, {6, 5}}, 8, 0), one({0, 35, direct, {7, 5}}, 8, 0)}};
    samples.push_back(sample("chain", "c2c:f64:1050:b5", chained(split)));
    samples.push_back(sample("chain of halves", "r2c:f16:1050:b5", chained(split)));
    samples.push_back(sample("chain with a ring", "c2c:f32:139:b20", chained(convolution())));
  }
  if (device.blocks_per_cluster == 1) return samples;
  const auto shared_by = [&](int blocks, Pass pass) {
    pass.cluster = blocks;
    pass.prefetch = device.prefetches;
    return Recipe{{std::move(pass)}};
  };
  samples.push_back(sample("cluster", "c2c:f32:960:b5:inplace",
                           shared_by(4, one({0, 960, direct, {6, 10, 16}}, 2, 64))));
  samples.push_back(
      sample("plane in a cluster", "r2c:f64:30x20:b3",
             shared_by(3, {{{1, 20, direct, {4, 5}}, {0, 30, direct, {5, 6}}}, 1, 40})));
  const Pass sixteen = one({0, 16, direct, {4, 4}}, 4, 16);
  samples.push_back(sample("cluster with twiddles before it", "r2c:f32:4096",
                           {{sixteen, shared_by(2, sixteen).passes[0], sixteen}}));
  return samples;
}

}  // namespace fftune::test
