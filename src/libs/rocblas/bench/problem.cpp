// Turns flags into a routine's arguments, and makes, rotates and checks its operands.
#include "libs/rocblas/bench/problem.hpp"

#include <fmt/format.h>
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <cstring>
#include <random>
#include <stdexcept>

#include "harness/clock.hpp"
#include "libs/base/half.hpp"
#include "libs/dense/rules/spelling.hpp"

namespace rukh::bench {

using linalg::BandShape;
using linalg::Fill;
using linalg::Form;
using linalg::Parameter;

namespace {

/// Calls `function` with a value of the type. Invalid stands for a 64-bit index.
template <class Function>
auto with_type(rocblas_datatype type, Function function) {
  switch (type) {
    case rocblas_datatype_f16_r: return function(linalg::Half());
    case rocblas_datatype_bf16_r: return function(linalg::Bfloat16());
    case rocblas_datatype_f32_r: return function(0.0F);
    case rocblas_datatype_f64_r: return function(0.0);
    case rocblas_datatype_f32_c: return function(linalg::Complex<float>());
    case rocblas_datatype_f64_c: return function(linalg::Complex<double>());
    // NOLINTNEXTLINE(bugprone-branch-clone): the types differ
    case rocblas_datatype_i8_r: return function(std::int8_t());
    case rocblas_datatype_i32_r: return function(std::int32_t());
    case rocblas_datatype_invalid: return function(Index());
    default: throw std::runtime_error(fmt::format("no routine takes {}", linalg::datatype_name(type)));
  }
}

Index bytes_of(rocblas_datatype type) {
  return with_type(type, [](auto value) -> Index { return sizeof value; });
}

void store(rocblas_datatype type, std::string& bytes, Index offset, Z value) {
  with_type(type, [&]<class T>(T element) {
    if constexpr (linalg::kIsComplex<T>)
      element = T(value.real(), value.imag());
    else
      element = static_cast<T>(value.real());
    std::memcpy(&bytes[offset * sizeof element], &element, sizeof element);
  });
}

Z fetch(rocblas_datatype type, const std::string& bytes, Index offset) {
  return with_type(type, [&]<class T>(T element) {
    std::memcpy(&element, &bytes[offset * sizeof element], sizeof element);
    return Z(linalg::real(element), linalg::imag(element));
  });
}

/// Calls `visit(i, j)` for the elements that exist.
template <class Visit>
void each_element(const BandShape& shape, Visit visit) {
  for (Index j = 0; j < shape.cols; ++j) {
    for (Index i = shape.first_row(j); i < shape.end_row(j); ++i) visit(i, j);
  }
}

}  // namespace

rocblas_datatype datatype_option(const Options& options, const std::string& flag) {
  const std::string name = options.contains(flag)   ? options.at(flag)
                           : options.contains("-r") ? options.at("-r")
                                                    : "f32_r";
  const std::map<std::string, rocblas_datatype> letters{{"h", rocblas_datatype_f16_r},
                                                        {"s", rocblas_datatype_f32_r},
                                                        {"d", rocblas_datatype_f64_r},
                                                        {"c", rocblas_datatype_f32_c},
                                                        {"z", rocblas_datatype_f64_c}};
  if (letters.contains(name)) return letters.at(name);
  for (int type = rocblas_datatype_f16_r; type <= rocblas_datatype_bf8_r; ++type) {
    if (name != "invalid" && name == linalg::datatype_name(type)) return static_cast<rocblas_datatype>(type);
  }
  throw std::runtime_error(fmt::format(
      "unknown type {:?}; choose from h, s, d, c, z, f16_r, bf16_r, f32_r, f64_r, f32_c, f64_c, i8_r, i32_r", name));
}

Problem::Problem(const linalg::Entry& entry, const Options& options, bool any_stride)
    : entry_(entry), options_(options), any_stride_(any_stride) {
  const std::span<const Parameter> parameters = entry.routine.parameters;
  const std::map<std::string_view, Index> defaults{{"m", 128}, {"n", 128}, {"k", 128},
                                                   {"kl", 32}, {"ku", 32}, {"batch_count", 1}};
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto [kind, name, type, enumeration] = parameters[i];
    const std::string flag = linalg::bench_flag(parameters, i);
    Index value = defaults.contains(name) ? defaults.at(name) : 0;
    if (kind == Parameter::datatype) {
      value = datatype_option(options, flag);
    } else if (enumeration) {
      value = letter_option(options, flag, *enumeration);
    } else if ((kind == Parameter::integer || kind >= Parameter::stride) && linalg::present(kind, entry.form)) {
      value = number_option(options, flag, value);
      const Index most = entry.wide || kind == Parameter::stride ? Index{1} << 40 : INT32_MAX;
      if (value > most || value < (defaults.contains(name) ? 0 : -most))
        throw std::runtime_error(flag + " is out of range");
    }
    arguments_.emplace_back(value);
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.kind == Parameter::scalar || parameter.kind == Parameter::pointer) vector(parameter.name, 1);
  }
}

bool Problem::has(std::string_view parameter) const { return position(parameter) < arguments_.size(); }

std::size_t Problem::position(std::string_view parameter) const {
  const std::span<const Parameter> parameters = entry_.routine.parameters;
  return std::ranges::find(parameters, parameter, &Parameter::name) - parameters.begin();
}

Index Problem::step(const char* name, Index otherwise) {
  const std::span<const Parameter> parameters = entry_.routine.parameters;
  std::size_t i = position(name);
  if (parameters[i++].kind != Parameter::array) return 1;
  if (parameters[i].kind == Parameter::datatype) ++i;
  if (parameters[i].kind != Parameter::integer) return 1;
  if (!options_.contains(linalg::bench_flag(parameters, i))) arguments_[i] = otherwise;
  return arguments_[i].value;
}

Problem::Operand& Problem::add(const char* name, BandShape shape, Index origin, Index extent) {
  const std::span<const Parameter> parameters = entry_.routine.parameters;
  Operand& operand = operands_[name];
  std::size_t i = operand.position = position(name);
  const bool is_index = family().starts_with("iam") && parameters[i].kind == Parameter::pointer;
  operand.type = !is_index     ? linalg::element_type(parameters, arguments_, i)
                 : entry_.wide ? rocblas_datatype_invalid
                               : rocblas_datatype_i32_r;
  operand.shape = shape;
  operand.origin = origin;
  operand.stride = operand.extent = extent;
  operand.count = parameters[i].kind == Parameter::scalar ? 1 : (*this)["batch_count"];
  if (parameters[i].kind == Parameter::array && entry_.form == Form::strided) {
    while (parameters[i].kind != Parameter::stride) ++i;
    const bool kept = any_stride_ && options_.contains(linalg::bench_flag(parameters, i));
    if (kept && arguments_[i].value < 0) throw std::runtime_error("--any_stride takes no negative stride");
    arguments_[i] = operand.stride = kept ? arguments_[i].value : std::max(arguments_[i].value, extent);
  }
  if (std::max<double>(std::max(operand.stride, extent), 1.0 * shape.cols * std::abs(shape.step)) * operand.count >
      0x1p40)
    throw std::runtime_error(fmt::format("{} is too large", name));
  return operand;
}

void Problem::vector(const char* name, Index n) {
  const Index increment = step(name, 1), span = std::max<Index>(n - 1, 0) * std::abs(increment);
  add(name, BandShape::dense(1, n, increment), increment < 0 ? span : 0, span + 1).is_vector = true;
}

void Problem::matrix(const char* name, Index m, Index n, Fill fill) {
  const Index ld = step(name, std::max<Index>(m, 1));
  if (ld < m) check(rocblas_status_invalid_size);
  add(name, BandShape::dense(m, n, ld, fill), 0, ld * n);
}

void Problem::band(const char* name, Index m, Index n, Index below, Index above) {
  const Index ld = step(name, below + above + 1);
  if (ld <= below + above) check(rocblas_status_invalid_size);
  add(name, {m, n, below, above, ld - 1}, above, ld * n);
}

void Problem::packed(const char* name, Index n, Fill fill) {
  add(name, BandShape::packed(n, fill), 0, n * (n + 1) / 2);
}

void Problem::output(const char* name, bool is_read) {
  operands_.at(name).is_written = true;
  operands_.at(name).is_read = is_read;
}

void* Problem::upload(const void* bytes, std::size_t size) {
  void* memory = nullptr;
  require(hipMalloc(&memory, size + 1));
  memory_.emplace_back(memory, hipFree);
  require(hipMemcpy(memory, bytes, size, hipMemcpyHostToDevice));
  return memory;
}

void Problem::allocate(Index copies, Index bytes, std::string_view initialization) {
  copies_ = std::max(copies, linalg::ceil_div(bytes, std::max<Index>(1024, total_bytes())));
  // Each copy of an operand is an allocation of its own.
  constexpr Index kMostCopies = 1 << 20;
  if (copies_ > kMostCopies)
    throw std::runtime_error(
        fmt::format("{} copies of the operands are too many; the most is {}", copies_, kMostCopies));
  double needed = 0;
  for (const auto& [name, operand] : operands_) needed += 1.0 * copies_ * operand.elements() * bytes_of(operand.type);
  std::size_t free = 0, total = 0;
  require(hipMemGetInfo(&free, &total));
  if (needed > static_cast<double>(total))
    throw std::runtime_error(fmt::format("the operands are too large: {:.0f} bytes, on a device of {}", needed, total));

  std::minstd_rand generator;
  double angle = 0;
  for (auto& [name, operand] : operands_) {
    const Parameter::Kind kind = entry_.routine.parameters[operand.position].kind;
    const Index size = bytes_of(operand.type);
    const bool integral = size == 1 || operand.type == rocblas_datatype_i32_r;
    const auto random = [&] {
      const double x = initialization == "trig_float" ? std::sin(++angle) : generator() * 0x1p-31 - 0.5;
      if (operand.dominant) return x / operand.shape.cols / (initialization == "trig_float" ? 2 : 1);
      return integral || initialization == "rand_int" ? std::trunc(20 * x) : x;
    };
    operand.initial.assign(operand.elements() * size, 0);
    for (Index b = 0; b < operand.count; ++b) {
      each_element(operand.shape, [&](Index i, Index j) {
        store(operand.type, operand.initial, operand.offset(b, i, j),
              Z{random() + (operand.dominant && i == j ? 1 : 0), random()});
      });
      if (name == "param") store(operand.type, operand.initial, operand.offset(b, 0, 0), -1);  // all four entries count
    }
    if (kind == Parameter::scalar && name.size() > 1) {
      store(operand.type, operand.initial, 0,
            {number_option(options_, "--" + name, name == "alpha" ? 1.0 : 0.0),
             number_option(options_, "--" + name + "i", 0.0)});
    }
    for (Index copy = 0; copy < copies_; ++copy) {
      auto* const data = static_cast<char*>(upload(operand.initial.data(), operand.initial.size()));
      std::vector<void*> pointers(kind == Parameter::array && entry_.form == Form::batched ? operand.count : 0);
      for (std::size_t b = 0; b < pointers.size(); ++b) pointers[b] = data + b * operand.stride * size;
      operand.data.push_back(data);
      operand.argument.push_back(pointers.empty() ? data : upload(pointers.data(), pointers.size() * sizeof(void*)));
    }
  }
}

void Problem::call(rocblas_handle handle) {
  for (const auto& [name, operand] : operands_) arguments_[operand.position] = operand.argument[next_copy_];
  next_copy_ = (next_copy_ + 1) % copies_;
  check(linalg::serve(entry_, handle, arguments_));
}

Dense Problem::Operand::load(const std::string& bytes, Index b) const {
  const Dense whole(shape.rows, shape.cols, [&](Index i, Index j) {
    return shape.has(i, j) ? fetch(type, bytes, offset(b % count, i, j)) : 0;
  });
  return is_vector ? whole.flipped() : whole;
}

Verdict Problem::verify(rocblas_handle handle) {
  if (!reference) throw std::runtime_error(fmt::format("-v 1 has no reference for {}", family()));
  for (const auto& [name, operand] : operands_) {
    const bool repeats = operand.is_vector && operand.shape.step == 0 && operand.shape.cols > 1;
    // Only level 1 accepts an increment of 0, and scal then does nothing.
    if (operand.is_written && repeats && !family().starts_with("scal"))
      throw std::runtime_error(fmt::format("-v 1 cannot check {}, whose increment is 0", name));
  }
  const Index copy = next_copy_;
  call(handle);
  std::map<std::string, std::string> results;
  for (const auto& [name, operand] : operands_) {
    if (!operand.is_written) continue;
    std::string& bytes = results[name] = operand.initial;
    require(hipMemcpy(bytes.data(), operand.data[copy], bytes.size(), hipMemcpyDeviceToHost));
  }
  double error = 0, size = 0, seconds = 0;
  for (Index b = 0; b < (*this)["batch_count"]; ++b) {
    Values values;
    for (const auto& [name, operand] : operands_) values[name] = operand.load(operand.initial, b);
    seconds += time_on_host([&] { reference(values); });
    for (const auto& [name, bytes] : results) {
      const Operand& operand = operands_.at(name);
      each_element(operand.shape, [&](Index i, Index j) {
        const Z wanted = operand.is_vector ? values[name](j) : values[name](i, j);
        error += std::norm(fetch(operand.type, bytes, operand.offset(b, i, j)) - wanted);
        size += std::norm(wanted);
      });
    }
  }
  return {error == 0 ? 0 : std::sqrt(error / size), 1e6 * seconds};
}

double Problem::total_flops() const {
  const bool complex = std::ranges::any_of(operands_, [](const auto& named) {
    return named.second.type == rocblas_datatype_f32_c || named.second.type == rocblas_datatype_f64_c;
  });
  return flops * (complex ? 4 : 1) * (*this)["batch_count"];
}

double Problem::total_bytes() const {
  double total = 0;
  for (const auto& [name, operand] : operands_) {
    Index elements = 0;
    for (Index j = 0; j < operand.shape.cols; ++j)
      elements += std::max<Index>(0, operand.shape.end_row(j) - operand.shape.first_row(j));
    total += 1.0 * elements * operand.count * bytes_of(operand.type) * (operand.is_read + operand.is_written);
  }
  return total;
}

Columns Problem::columns() const {
  Columns result;
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const auto [kind, name, type, enumeration] = entry_.routine.parameters[i];
    if (kind == Parameter::array || kind == Parameter::pointer || !linalg::present(kind, entry_.form)) continue;
    if (kind != Parameter::scalar) {
      result.emplace_back(linalg::column_name(name),
                          linalg::argument_text(entry_.routine.parameters[i], arguments_[i].value));
    } else if (std::strlen(name) > 1) {
      const Z value = fetch(operands_.at(name).type, operands_.at(name).initial, 0);
      result.emplace_back(name, value.imag() == 0 ? fmt::format("{:g}", value.real())
                                                  : fmt::format("({:g}:{:g})", value.real(), value.imag()));
    }
  }
  return result;
}

}  // namespace rukh::bench
