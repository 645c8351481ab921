#include "engine/codegen/stage_writer.hpp"

#include <algorithm>

#include "engine/codegen/access.hpp"
#include "engine/codegen/twiddles.hpp"
#include "engine/problem/integers.hpp"
#include "engine/recipe/occupancy.hpp"

namespace fftune {
namespace {

constexpr int prefetch_bytes = 64;
constexpr int cache_line_bytes = 128;
/// A skew can add a round, which must be a small share.
constexpr int64_t least_skewed_rounds = 4;

std::string describe(const StageContext& context) {
  const Stage& stage = context.stage;
  if (context.is_copy()) return context.reads_global ? "load the tile" : "store the tile";
  return fmt::format(
      "length {}, radix {}{}{}{}", context.factor().length, stage.radix,
      stage.turns ? ", times the spectrum, and back" : (stage.backward ? " back" : ""),
      context.reads_global ? ", from global memory" : "",
      context.writes_global ? ", to global memory" : "");
}

/// Among the items of one Rader transform, the one that also carries the term 0.
std::string carries_term_zero(const StageContext& context, const Item& item) {
  return context.writer.below(item.own(0, false), 1);
}

std::string term_zero_slot(const StageContext& context, const Item& item) {
  return context.writer.element("terms_zero", item.transform());
}

void call(const StageContext& context, const Butterfly& butterfly) {
  std::vector<Butterfly>& known = context.butterflies;
  if (std::find(known.begin(), known.end(), butterfly) == known.end()) known.push_back(butterfly);
  context.writer.line("{}(v);", butterfly.name());
}

Butterfly first_butterfly(const StageContext& context, int live) {
  const Stage& stage = context.stage;
  const bool chirped = context.uses(Method::bluestein) || context.kernel.geometry.whole.chirp_in;
  if (stage.opens && chirped) return {stage.radix, Butterfly::Input::complex, live};
  if (stage.opens && context.axis().half_out == Half::factor) {
    return {stage.radix, Butterfly::Input::real};
  }
  if (stage.closes && context.axis().half_in == Half::factor && context.uses(Method::direct)) {
    return {stage.radix, Butterfly::Input::hermitian};
  }
  return {stage.radix};
}

// X[0] is x[0] plus the convolution's own term 0, and x[0] is added to every other output by
// adding it to the product's term 0.
void write_turn(const StageContext& context, const Item& item) {
  Writer& writer = context.writer;
  if (context.uses(Method::rader)) writer.line("const complex total = v[0];");
  write_spectrum_product(context, item);
  if (context.uses(Method::rader)) {
    const auto scope = writer.when(carries_term_zero(context, item));
    const std::string slot = term_zero_slot(context, item);
    writer.line("v[0] = add(v[0], conjugate({}));", slot);
    writer.line("{0} = add({0}, total);", slot);
  }
  call(context, {context.stage.radix});
}

void write_reads(const StageContext& context, const Item& item, int round) {
  Writer& writer = context.writer;
  const bool rader = context.stage.opens && context.uses(Method::rader);
  writer.line("{} x{}[{}];", read_type(context), round, context.stage.radix + (rader ? 1 : 0));
  const auto scope = writer.when(item.guard());
  const auto read = [&](int r) { read_value(context, item, r, fmt::format("x{}[{}]", round, r)); };
  for (int r = 0, live = live_values(context, item, false); r < live; ++r) read(r);
  if (rader) {
    const auto carrier = writer.when(carries_term_zero(context, item));
    read(term_zero(context));
  }
}

void write_work(const StageContext& context, const Item& item, int round) {
  Writer& writer = context.writer;
  const Stage& stage = context.stage;
  const auto scope = writer.block(item.guard().empty() ? "" : "if (" + item.guard() + ")");
  const auto unpack = [&](int r, const std::string& value) {
    unpack_value(context, item, r, fmt::format("x{}[{}]", round, r), value);
  };
  const int live_in = live_values(context, item, false);
  const int live_out = live_values(context, item, true);
  writer.line("complex v[{}];", stage.radix);
  for (int r = 0; r < live_in; ++r) unpack(r, fmt::format("v[{}]", r));
  if (!context.is_copy()) {
    const FourStep four_step = context.axis().four_step;
    if (stage.opens && context.uses(Method::rader)) {
      const auto carrier = writer.when(carries_term_zero(context, item));
      unpack(term_zero(context), term_zero_slot(context, item));
    }
    if (stage.opens && four_step == FourStep::before) {
      write_four_step_twiddles(context, item, live_in);
    }
    write_stage_twiddles(context, item);
    call(context, first_butterfly(context, live_in));
    if (stage.turns) write_turn(context, item);
    for (int r = 0; r < live_out; ++r) finish_convolution(context, item, r);
    if (stage.closes && four_step == FourStep::after) {
      write_four_step_twiddles(context, item, live_out);
    }
  }
  for (int r = 0; r < live_out; ++r) write_value(context, item, r, fmt::format("v[{}]", r));
  if (stage.closes && context.uses(Method::rader)) {
    const auto carrier = writer.when(carries_term_zero(context, item));
    write_value(context, item, term_zero(context), term_zero_slot(context, item));
  }
}

// While this block computes, memory is idle unless it fetches the tile of the block that will take
// this one's place, `ahead` blocks on.
void write_prefetch(const StageContext& context, const Worker& worker, const Index& block) {
  const Kernel& kernel = context.kernel;
  Writer& writer = context.writer;
  Pass whole_tile = kernel.pass;
  whole_tile.cluster = 1;
  MappedStage copy = map_input_copy(kernel.geometry, whole_tile);
  std::erase_if(copy.order, [&](int index) { return copy.digits[index].extent == 1; });
  if (copy.order.empty()) return;
  Digit& fastest = copy.digits[copy.order.front()];
  fastest.in_weight = prefetch_bytes / kernel.geometry.in.bytes();
  fastest.extent = ceil_div(fastest.extent, fastest.in_weight);
  copy.items = ceil_div(copy.tile_items(), kernel.pass.cluster);
  copy.gathers = kernel.pass.cluster > 1;
  writer.line("// Prefetch");
  const Index next =
      writer.define("next", kernel.descending ? "block - ahead" : "block + ahead", 0, block.high);
  const auto scope = writer.when(
      kernel.descending ? "block >= ahead" : writer.spell(next * kernel.pass.tile) + " < count");
  for (int round = 0; round < ceil_div(copy.items, kernel.pass.threads); ++round) {
    const Item item(writer, kernel, copy, round, worker, &next);
    const auto guard = writer.when(item.guard());
    const std::string element =
        writer.element("in", item.sum({}, [](const Dim& dim) { return dim.in_stride; }));
    writer.line("prefetch(&{});", element);
  }
}

/// Where in a cache line a staged store starts, if its tile is one run that follows the last
/// block's. Rows of n/2+1 start anywhere, and a warp's store that splits a sector is two writes to
/// the cache.
Index store_skew(const StageContext& context, const Index& block) {
  const Geometry& geometry = context.kernel.geometry;
  const Pass& pass = context.kernel.pass;
  const int64_t line = cache_line_bytes / geometry.out.bytes();
  const int64_t items = context.stage.items;
  if (!context.is_copy() || !context.writes_global || geometry.lines.size() > 1 ||
      geometry.lines[0].out_stride * pass.tile != items || items % line == 0 ||
      pass.threads % line != 0 || items < least_skewed_rounds * pass.threads) {
    return {};
  }
  return context.writer.define(
      "skew",
      fmt::format("{} % {} * {} % {}", context.writer.spell(block), line, items % line, line), 0,
      line - 1);
}

bool needs_place(const StageContext& context) {
  if (context.reads_global || context.writes_global) return true;
  if (context.stage.turns && context.uses(Method::conv_middle)) return true;
  const FourStep four_step = context.axis().four_step;
  return (context.stage.opens && four_step == FourStep::before) ||
         (context.stage.closes && four_step == FourStep::after);
}

}  // namespace

void write_stage(const StageContext& context, Worker worker, const Index& block) {
  Writer& writer = context.writer;
  const MappedStage& stage = context.stage;
  const Kernel& kernel = context.kernel;
  writer.line("// Stage: {}", describe(context));
  const auto scope = writer.block();
  worker.skew = store_skew(context, block);
  const int rounds =
      static_cast<int>(ceil_div(stage.items + worker.skew.high, kernel.pass.threads));
  int together = stage.moves ? rounds : 1;
  if (context.reads_global || stage.gathers) {
    together = rounds_in_flight(context.device, kernel.geometry, stage, kernel.pass.threads,
                                kernel.pass.resident);
  }
  for (int peer = 0; stage.gathers && peer < kernel.pass.cluster; ++peer) {
    writer.line("const {0}* const peer{1} = FFTUNE_PEER({0}, memory, {1});", read_type(context),
                peer);
  }
  for (int first = 0; first < rounds; first += together) {
    const int end = std::min(rounds, first + together);
    std::vector<Item> items;
    for (int round = first; round < end; ++round) {
      items.emplace_back(writer, kernel, stage, round, worker,
                         needs_place(context) ? &block : nullptr);
      write_reads(context, items.back(), round);
    }
    if (stage.moves) writer.line("FFTUNE_BARRIER();");
    // The compiler sinks real loads in among the butterflies, where each is waited for in turn.
    if (context.reads_global && kernel.geometry.in.real && end - first > 1) {
      writer.line("FFTUNE_LOADS_FIRST();");
    }
    for (int round = first; round < end; ++round) write_work(context, items[round - first], round);
  }
  if (context.reads_global && kernel.pass.prefetch) write_prefetch(context, worker, block);
  // No block of a cluster may end while another still reads its shared memory.
  if (stage.gathers) writer.line("FFTUNE_CLUSTER_EXIT();");
  if (context.writes_global) return;
  writer.line("FFTUNE_{}BARRIER();", stage.publishes ? "CLUSTER_" : "");
}

}  // namespace fftune
