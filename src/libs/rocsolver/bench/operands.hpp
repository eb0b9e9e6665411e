// One call for rocsolver-bench to time: its arguments from the command line, and its arrays on the device.
#pragma once

#include <memory>
#include <random>
#include <vector>

#include "libs/rocblas/bench/options.hpp"
#include "libs/rocsolver/bench/shapes.hpp"

namespace rukh::bench {

class Operands {
 public:
  /// The arrays are null until `allocate`.
  Operands(const linalg::Entry& entry, const Options& options);

  void allocate(rocblas_handle handle);
  /// Puts back what a call has overwritten.
  void restore() const;
  rocblas_status call(rocblas_handle handle) const;

  /// The names and values of the arguments that are numbers or letters.
  std::vector<std::pair<std::string, std::string>> columns() const;

 private:
  struct Array {
    std::size_t position;  ///< of its pointer among the arguments
    Index stride;          ///< from one problem to the next
    Shape shape{};         ///< empty unless it is a matrix
    Index row_step = 1, col_step = 0;
    bool has_pointers = false;
    std::size_t bytes = 0;
    void *data = nullptr, *initial = nullptr;
  };

  void lay_out(std::size_t position, const Options& options);
  template <class T>
  void fill(Array& array);
  void* device_copy(const void* bytes, std::size_t size);
  void find_eigenvalues(rocblas_handle handle);

  const linalg::Entry& entry_;
  Sizes sizes_;
  std::vector<linalg::Argument> arguments_;
  std::map<std::string_view, Array> arrays_;
  std::vector<std::shared_ptr<void>> memory_;
  int host_count_ = 0;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): the same operands on every run
};

}  // namespace rukh::bench
