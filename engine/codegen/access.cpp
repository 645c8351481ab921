#include "engine/codegen/access.hpp"

#include <optional>

namespace fftune {
namespace {

/// The index that an end of the stage pads or mirrors, and the length that it does so at.
struct Position {
  Index index;
  int64_t length;
  bool whole;
};

Position position(const StageContext& context, const Item& item, const Index& own, bool whole) {
  if (!whole) return {own, context.factor().length, false};
  return {item.sum(own, [](const Dim& dim) { return dim.whole; }),
          context.kernel.geometry.whole.length, true};
}

bool at_end(const StageContext& context, bool writing) {
  return !context.is_copy() && (writing ? context.stage.closes : context.stage.opens);
}

Half half(const StageContext& context, bool writing) {
  if (!at_end(context, writing)) return Half::no;
  return writing ? context.axis().half_out : context.axis().half_in;
}

/// Whether this end of a chirped convolution has the terms 0..n/2 alone, and padding after them.
/// Real output is then twice the real part of their sum, with the terms 0 and n/2 counted half.
bool pads_half(const StageContext& context, bool writing) {
  const WholeAxis& whole = context.kernel.geometry.whole;
  if (writing ? whole.chirp_out : whole.chirp_in) return half(context, writing) == Half::whole;
  return context.uses(Method::bluestein) && half(context, writing) == Half::factor;
}

/// Whether the terms above n/2 take part at this end, as the conjugates of those that are stored.
bool mirrors(const StageContext& context, bool writing) {
  return half(context, writing) != Half::no && !pads_half(context, writing);
}

int64_t padding_start(const StageContext& context, const Position& at, bool writing) {
  return pads_half(context, writing) ? at.length / 2 + 1 : at.length;
}

/// Where value r lies in the chirp, if this end has one.
std::optional<Position> chirped(const StageContext& context, const Item& item, int r,
                                bool writing) {
  const WholeAxis& whole = context.kernel.geometry.whole;
  const bool spanning = writing ? whole.chirp_out : whole.chirp_in;
  if (!at_end(context, writing) || !(spanning || context.uses(Method::bluestein))) return {};
  return position(context, item, item.own(r, writing), spanning);
}

std::string not_padding(const StageContext& context, const Item& item, int r, bool writing) {
  const auto at = chirped(context, item, r, writing);
  return at ? context.writer.below(at->index, padding_start(context, *at, writing)) : "";
}

std::string chirp_factor(const StageContext& context, const Position& at) {
  const std::string table = context.tables.use({Table::Kind::chirp, at.length, {{at.length, 1}}});
  return context.writer.element(table, at.index);
}

Index permuted_index(const StageContext& context, const Item& item, int r, bool writing) {
  if (context.is_copy() || r == term_zero(context)) return {};
  Index own = item.own(r, writing);
  if (!at_end(context, writing) || !context.uses(Method::rader)) return own;
  const int64_t p = context.factor().length;
  const std::string table =
      context.tables.use({writing ? Table::Kind::scatter : Table::Kind::gather, p, {{p - 1, 1}}});
  return context.writer.define("n", context.writer.element(table, own), 1, p - 1);
}

/// The element that holds value r, at the index `at` along its factor or whole axis.
std::string element(const StageContext& context, const Item& item, int r, const Position& at,
                    bool writing) {
  if (!(writing ? context.writes_global : context.reads_global)) {
    const SharedLayout& layout = writing ? context.stage.write : context.stage.read;
    if (context.stage.gathers) {
      const int width = context.stage.radix / context.kernel.pass.cluster;
      return context.writer.element(fmt::format("peer{}", r / width),
                                    item.shared_address(layout, r % width, Index::of(r % width)));
    }
    return context.writer.element(layout.real ? "real_tile" : "tile",
                                  item.shared_address(layout, r, at.index));
  }
  const WholeAxis& whole = context.kernel.geometry.whole;
  Index offset = item.sum(at.index, [&](const Dim& dim) {
    return at.whole && dim.whole != 0 ? 0 : (writing ? dim.out_stride : dim.in_stride);
  });
  if (at.whole) offset = offset + at.index * (writing ? whole.out_unit : whole.in_unit);
  return context.writer.element(writing ? "out" : "in", offset);
}

Position locate(const StageContext& context, const Item& item, int r, bool writing) {
  if (context.is_copy()) return {{}, 1, false};
  const WholeAxis& whole = context.kernel.geometry.whole;
  const bool by_whole = at_end(context, writing) && (writing ? whole.out_unit : whole.in_unit) != 0;
  return position(context, item, permuted_index(context, item, r, writing), by_whole);
}

bool is_padding(const StageContext& context, const Item& item, int r, bool writing) {
  const auto at = r == term_zero(context) ? std::nullopt : chirped(context, item, r, writing);
  return at && at->index.low >= padding_start(context, *at, writing);
}

// The transform of real data kept only the terms whose lowest digit is at most half its radix. The
// conjugate of such a term is missing, unless that digit is its own mirror image.
std::optional<std::string> mirror_is_missing(const StageContext& context, const Item& item,
                                             bool whole) {
  int64_t radix = context.kernel.geometry.whole.halved_factor;
  if (!whole) radix = context.uses(Method::direct) ? context.factor().radices.front() : 1;
  if (radix <= 2) return {};
  Writer& writer = context.writer;
  const Index first = position(context, item, whole ? Index{} : item.own(0, true), whole).index;
  const Index remainder = writer.digits(writer.settle(first, "n"), {radix, first.high + 1})[0];
  const std::string digit = writer.spell(writer.settle(remainder, "k"));
  return both(digit + " != 0", radix % 2 == 0 ? fmt::format("{} != {}", digit, radix / 2) : "");
}

void store(const StageContext& context, const Item& item, int r, const Position& at,
           const std::string& value) {
  const std::string to = element(context, item, r, at, true);
  if (context.writes_global) {
    context.writer.line("{} = pack({}, flip, gain);", to, value);
  } else {
    context.writer.line("{} = {}{};", to, value, context.stage.write.real ? ".x" : "");
  }
}

}  // namespace

Index read_index(const StageContext& context, const Item& item, int r) {
  return permuted_index(context, item, r, false);
}

Index write_index(const StageContext& context, const Item& item, int r) {
  return permuted_index(context, item, r, true);
}

int live_values(const StageContext& context, const Item& item, bool writing) {
  int count = writing ? context.values_written() : context.values_read();
  while (count > 1 && is_padding(context, item, count - 1, writing)) --count;
  return count;
}

std::string_view read_type(const StageContext& context) {
  if (context.reads_global) return "input_element";
  return context.stage.read.real ? "real" : "complex";
}

void read_value(const StageContext& context, const Item& item, int r, const std::string& raw) {
  Writer& writer = context.writer;
  const std::string guard = not_padding(context, item, r, false);
  Position at = locate(context, item, r, false);
  const int64_t last = at.length / 2;
  if (mirrors(context, false) && at.index.low > last) {
    at.index = at.length - at.index;
  } else if (mirrors(context, false) && at.index.high > last) {
    const std::string n = writer.spell(writer.settle(at.index, "n"));
    at.index = writer.define("n", fmt::format("{0} <= {1} ? {0} : {2} - ({0})", n, last, at.length),
                             std::min<int64_t>(0, at.length - at.index.high), last);
  }
  const std::string from = element(context, item, r, at, false);
  writer.line("{}{} = {};", guard.empty() ? "" : "if (" + guard + ") ", raw, from);
}

void unpack_value(const StageContext& context, const Item& item, int r, const std::string& raw,
                  const std::string& value) {
  Writer& writer = context.writer;
  const std::string guard = not_padding(context, item, r, false);
  if (!guard.empty()) writer.line("{} = {{0, 0}};", value);
  const auto scope = writer.when(guard);
  if (context.reads_global) {
    writer.line("{} = unpack({}, flip);", value, raw);
  } else if (context.stage.read.real) {
    writer.line("{} = {{{}, 0}};", value, raw);
  } else {
    writer.line("{0} = {{{1}.x, {1}.y}};", value, raw);
  }
  if (half(context, false) != Half::no) {
    const Position at = locate(context, item, r, false);
    const int64_t last = at.length / 2;
    const std::string n = writer.spell(writer.settle(at.index, "n"));
    if (mirrors(context, false) && at.index.high > last) {
      writer.line("if ({0} > {1}) {2}.y = -{2}.y;", n, last, value);
    }
    // The terms 0 and n/2 of real data are real, whatever the input holds.
    const std::string make_real = pads_half(context, false)
                                      ? fmt::format("{0} = {{{0}.x / 2, 0}};", value)
                                      : value + ".y = 0;";
    if (at.index.low == 0) writer.line("if ({} == 0) {}", n, make_real);
    if (at.length % 2 == 0 && at.index.low <= last && at.index.high >= last) {
      writer.line("if ({} == {}) {}", n, last, make_real);
    }
  }
  if (const auto at = chirped(context, item, r, false)) {
    const std::string factor = chirp_factor(context, *at);
    writer.line("{0} = mul({0}, {1});", value, factor);
  }
}

void finish_convolution(const StageContext& context, const Item& item, int r) {
  if (const auto at = chirped(context, item, r, true)) {
    const std::string guard = not_padding(context, item, r, true);
    const std::string factor = chirp_factor(context, *at);
    context.writer.line("{0}v[{1}] = mul(conjugate(v[{1}]), {2});",
                        guard.empty() ? "" : "if (" + guard + ") ", r, factor);
  } else if (at_end(context, true) && context.uses(Method::rader)) {
    context.writer.line("v[{0}] = conjugate(v[{0}]);", r);
  }
}

void write_value(const StageContext& context, const Item& item, int r, const std::string& value) {
  Writer& writer = context.writer;
  const std::string guard = not_padding(context, item, r, true);
  Position at = locate(context, item, r, true);
  if (!mirrors(context, true)) {
    const auto scope = writer.when(guard);
    store(context, item, r, at, value);
    return;
  }
  const int64_t last = at.length / 2;
  if (at.index.low <= last) {
    const auto scope = writer.when(both(guard, writer.below(at.index, last + 1)));
    store(context, item, r, at, value);
  }
  if (at.index.high <= last) return;
  if (const auto missing = mirror_is_missing(context, item, at.whole)) {
    at.index = at.length - at.index;
    const auto scope =
        writer.when(both(both(guard, *missing), writer.below(at.index, at.length - last)));
    store(context, item, r, at, "conjugate(" + value + ")");
  }
}

}  // namespace fftune
