#include "libs/rocsolver/bench/operands.hpp"

#include <rocsolver/rocsolver.h>

#include "harness/clock.hpp"
#include "libs/dense/rules/handle.hpp"
#include "libs/dense/rules/spelling.hpp"

namespace rukh::bench {

using linalg::Form;
using linalg::Parameter;

namespace {

/// A leading dimension or increment, which comes after its array.
bool is_step(const Parameter& parameter) {
  const std::string_view name = parameter.name;
  return parameter.kind == Parameter::integer && (name.starts_with("ld") || name.starts_with("inc"));
}

bool is_single(const linalg::Entry& entry) {
  return entry.routine.precision == rocblas_datatype_f32_r || entry.routine.precision == rocblas_datatype_f32_c;
}

Index integer_option(const linalg::Entry& entry, const Options& options, const Parameter& parameter, Index otherwise) {
  const std::string flag = linalg::solver_flag(parameter);
  const Index value = number_option(options, flag, otherwise);
  const Index most = entry.wide || parameter.kind != Parameter::integer ? Index{1} << 40 : INT32_MAX;
  if (value > most || value < (std::string_view(parameter.name).starts_with("inc") ? -most : 0))
    throw std::runtime_error(flag + " is out of range");
  return value;
}

}  // namespace

Operands::Operands(const linalg::Entry& entry, const Options& options)
    : entry_(entry), sizes_{entry.routine.family, {}} {
  const std::span<const Parameter> parameters = entry.routine.parameters;
  const Index order = number_option<Index>(options, "-n", number_option<Index>(options, "-m", 128));
  for (const Parameter& parameter : parameters) {
    const std::string_view name = parameter.name;
    if (name == "m" || name == "n") sizes_.values[name] = integer_option(entry, options, parameter, order);
  }
  for (const Parameter& parameter : parameters) {
    const std::string_view name = parameter.name;
    const std::string flag = linalg::solver_flag(parameter);
    linalg::Argument& argument = arguments_.emplace_back(0);
    if (parameter.enumeration) {
      argument = sizes_.values[name] = letter_option(options, flag, *parameter.enumeration);
    } else if (name == "fast_alg") {
      argument = number_option<int>(options, flag, rocblas_outofplace);
    } else if (parameter.kind == Parameter::real) {
      const double value = number_option(options, flag, name == "vu" ? 1.0 : 0.0);
      argument = is_single(entry) ? linalg::Argument(static_cast<float>(value)) : linalg::Argument(value);
    } else if (parameter.kind == Parameter::count && entry.form == Form::plain) {
      argument = sizes_.values[name] = 1;
    } else if (parameter.kind == Parameter::count || (parameter.kind == Parameter::integer && !is_step(parameter))) {
      argument = sizes_.values[name] =
          integer_option(entry, options, parameter, sizes_.get(name, default_size(sizes_, name)));
    }
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].kind == Parameter::array || parameters[i].kind == Parameter::pointer) lay_out(i, options);
  }
}

void Operands::lay_out(std::size_t position, const Options& options) {
  const std::span<const Parameter> parameters = entry_.routine.parameters;
  const std::string_view name = parameters[position].name;
  Array array{position, vector_length(sizes_)};
  std::size_t i = position + 1;
  const auto take = [&](Index otherwise) {
    return (arguments_[i] = integer_option(entry_, options, parameters[i], otherwise)).value;
  };
  double extent = array.stride;
  for (; is_step(parameters[i]); ++i) {
    if (parameters[i].name[0] == 'i') {
      array.row_step = std::abs(take(1));
      extent *= array.row_step;
    } else {
      array.shape = matrix_shape(sizes_, name);
      array.col_step = take(std::max<Index>(array.shape.rows * array.row_step, 1));
      extent = static_cast<double>(array.col_step) * array.shape.cols + array.shape.rows * array.row_step;
    }
  }
  const Parameter::Kind next = parameters[i].kind;
  const bool has_stride = next == Parameter::stride || next == Parameter::pivot_stride;
  const bool passes_stride = has_stride && entry_.form != Form::plain && linalg::present(next, entry_.form);
  const Index given = passes_stride ? take(0) : 0;
  if (std::max<double>(extent, given) * sizes_.get("batch_count", 1) > 0x1p40)
    throw std::runtime_error(fmt::format("{} is too large", name));
  const Index needed = array.col_step > 0 ? array.col_step * array.shape.cols : static_cast<Index>(extent);
  array.stride = has_stride ? std::max(given, needed) : 1;
  if (passes_stride) arguments_[i] = array.stride;
  array.has_pointers = next == Parameter::stride && entry_.form == Form::batched;
  arrays_[name] = array;
}

void* Operands::device_copy(const void* bytes, std::size_t size) {
  void* memory = nullptr;
  require(hipMalloc(&memory, std::max<std::size_t>(size, 1)));
  memory_.emplace_back(memory, hipFree);
  require(hipMemcpy(memory, bytes, size, hipMemcpyDefault));
  return memory;
}

// Integers count up from 1, which as pivots swap nothing.
template <class T>
void Operands::fill(Array& array) {
  const Index count = sizes_.get("batch_count", 1);
  const bool near_identity = is_near_identity(sizes_, entry_.routine.parameters[array.position].name);
  const double size = near_identity ? 0.25 / std::max<Index>(array.shape.rows, 1) : 0.5;
  std::uniform_real_distribution<double> uniform(-size, size);
  std::vector<T> values(array.stride * count);
  for (Index i = 0; i < std::ssize(values); ++i) {
    if constexpr (std::is_integral_v<T>)
      values[i] = i % array.stride + 1;
    else if constexpr (linalg::kIsComplex<T>)
      values[i] = T(uniform(random_), uniform(random_));
    else
      values[i] = uniform(random_);
  }
  // Of a row of blocks, those of B have the diagonal.
  const bool has_diagonal = !sizes_.has("nblocks") || entry_.routine.parameters[array.position].name[0] == 'B';
  const Index cols = sizes_.has("nblocks") ? array.shape.cols : std::min(array.shape.rows, array.shape.cols);
  for (Index b = 0; near_identity && has_diagonal && array.shape.rows > 0 && b < count; ++b) {
    for (Index j = 0; j < cols; ++j)
      values.at(b * array.stride + j % array.shape.rows * array.row_step + j * array.col_step) = T(1);
  }

  array.bytes = values.size() * sizeof(T);
  array.data = device_copy(values.data(), array.bytes);
  std::vector<T*> pointers;
  for (Index b = 0; array.has_pointers && b < count; ++b)
    pointers.push_back(static_cast<T*>(array.data) + b * array.stride);
  arguments_[array.position] = array.has_pointers ? device_copy(pointers.data(), count * sizeof(T*)) : array.data;
}

/// stein needs true eigenvalues.
void Operands::find_eigenvalues(rocblas_handle handle) {
  const auto by = [&]<class R>(auto stebz, R zero) {
    const auto reals = [&](const char* name) { return static_cast<R*>(arrays_.at(name).data); };
    const auto integers = [&](const char* name) { return static_cast<int*>(arrays_.at(name).data); };
    check(stebz(handle, rocblas_erange_all, rocblas_eorder_blocks, sizes_.get("n", 0), zero, zero, 0, 0, zero,
                reals("D"), reals("E"), integers("nev"), integers("ifail"), reals("W"), integers("iblock"),
                integers("isplit"), integers("info")));
  };
  is_single(entry_) ? by(rocsolver_sstebz, 0.0F) : by(rocsolver_dstebz, 0.0);
}

void Operands::allocate(rocblas_handle handle) {
  for (auto& [name, array] : arrays_) {
    switch (entry_.routine.parameters[array.position].type) {
      case rocblas_datatype_f32_r: fill<float>(array); break;
      case rocblas_datatype_f64_r: fill<double>(array); break;
      case rocblas_datatype_f32_c: fill<linalg::Complex<float>>(array); break;
      case rocblas_datatype_f64_c: fill<linalg::Complex<double>>(array); break;
      default: entry_.wide ? fill<Index>(array) : fill<int>(array);
    }
    if (name == "h_nev") arguments_[array.position] = &host_count_;
  }
  if (sizes_.family == "stein") find_eigenvalues(handle);
  for (auto& [name, array] : arrays_) array.initial = device_copy(array.data, array.bytes);
}

void Operands::restore() const {
  for (const auto& [name, array] : arrays_)
    require(hipMemcpy(array.data, array.initial, array.bytes, hipMemcpyDeviceToDevice));
}

rocblas_status Operands::call(rocblas_handle handle) const { return linalg::serve(entry_, handle, arguments_); }

std::vector<std::pair<std::string, std::string>> Operands::columns() const {
  std::vector<std::pair<std::string, std::string>> columns;
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const Parameter& parameter = entry_.routine.parameters[i];
    if (linalg::is_solver_option(parameter, entry_.form))
      columns.emplace_back(linalg::solver_option(parameter), linalg::solver_text(entry_, parameter, arguments_[i]));
  }
  return columns;
}

}  // namespace rukh::bench
