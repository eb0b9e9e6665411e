// One call for rocblas-bench to time: its arguments from the command line, and its operands on the device.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "libs/base/band.hpp"
#include "libs/dense/rules/handle.hpp"
#include "libs/rocblas/bench/dense.hpp"
#include "libs/rocblas/bench/options.hpp"

namespace rukh::bench {

/// The datatype that a flag gives, or else the one of -r.
rocblas_datatype datatype_option(const Options& options, const std::string& flag);

/// One problem's operands by name, written out whole. A vector is a column, and a scalar is 1 by 1.
using Values = std::map<std::string, Dense>;

/// The names and values of a CSV row.
using Columns = std::vector<std::pair<std::string, std::string>>;

struct Verdict {
  double error = 0;         ///< relative, in the Frobenius norm
  double microseconds = 0;  ///< that the reference took
};

class Problem {
 public:
  /// Without `any_stride`, strides are raised until the problems do not overlap.
  Problem(const linalg::Entry& entry, const Options& options, bool any_stride);

  // For describe.

  std::string_view family() const { return entry_.routine.family; }
  bool has(std::string_view parameter) const;
  /// An integer argument, or an enumerator.
  Index operator[](std::string_view parameter) const { return arguments_[position(parameter)].value; }

  void vector(const char* name, Index n);
  void matrix(const char* name, Index m, Index n, linalg::Fill fill = linalg::Fill::full);
  void band(const char* name, Index m, Index n, Index below, Index above);
  void packed(const char* name, Index n, linalg::Fill fill);
  /// Makes a triangle that has been declared safe to solve with.
  void dominant(const char* name) { operands_.at(name).dominant = true; }
  /// Names an output, which the call may also read.
  void output(const char* name, bool is_read = true);

  double flops = 0;  ///< for one problem, counted as if it were real
  std::function<void(Values&)> reference;

  // For main.

  /// Makes copies of the operands, at least `copies` and at least `bytes` in all.
  void allocate(Index copies, Index bytes, std::string_view initialization);
  /// Calls the routine on the next copy.
  void call(rocblas_handle handle);
  /// Calls the routine on fresh operands, and compares with the reference.
  Verdict verify(rocblas_handle handle);

  double total_flops() const;
  double total_bytes() const;
  /// The arguments.
  Columns columns() const;

 private:
  struct Operand {
    std::size_t position;  ///< of its pointer among the arguments
    rocblas_datatype type;
    linalg::BandShape shape;
    Index origin, extent;  ///< the offset of element (0, 0), and the elements that a problem spans
    Index stride = 0, count = 1;
    bool is_vector = false, dominant = false, is_read = true, is_written = false;
    std::string initial;
    std::vector<void*> data, argument;  ///< of each copy: its elements, and what the routine is given

    Index elements() const { return count > 0 ? (count - 1) * stride + extent : 0; }
    Index offset(Index b, Index i, Index j) const { return b * stride + origin + i + shape.column_offset(j); }
    Dense load(const std::string& bytes, Index b) const;
  };

  std::size_t position(std::string_view parameter) const;
  /// The leading dimension or increment of an array, which is `otherwise` unless a flag gives it.
  Index step(const char* name, Index otherwise);
  Operand& add(const char* name, linalg::BandShape shape, Index origin, Index extent);
  void* upload(const void* bytes, std::size_t size);

  const linalg::Entry& entry_;
  const Options& options_;
  bool any_stride_;
  std::vector<linalg::Argument> arguments_;
  std::map<std::string, Operand> operands_;
  std::vector<std::shared_ptr<void>> memory_;
  Index copies_ = 1, next_copy_ = 0;
};

/// Declares the operands of the problem's routine, and sets its flops and its reference.
void describe(Problem& problem);

}  // namespace rukh::bench
