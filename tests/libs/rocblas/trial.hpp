// One seeded call of a routine through its exported name, and the comparison of all its arrays with an oracle's.
//
// Precision, batch form, index width and pointer mode are run-time values, so one test body covers every export of a
// routine. Whatever their type on the device, the host holds elements as complex doubles, and the oracle is reference
// BLAS or LAPACK in that precision. Padding is NaN, so that reading or writing it shows.
#pragma once

#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>
#include <rocsolver/rocsolver.h>

#include <complex>
#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace rukh::test {

using Z = std::complex<double>;
using Index = std::int64_t;

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr rocblas_operation kNone = rocblas_operation_none, kTranspose = rocblas_operation_transpose,
                                   kAdjoint = rocblas_operation_conjugate_transpose;
inline constexpr rocblas_fill kLower = rocblas_fill_lower, kUpper = rocblas_fill_upper;

// Element types are letters: BLAS's s, d, c and z; h for half, b for bfloat16; y, i and l for 8-, 32- and 64-bit
// integers.
inline bool is_complex(char type) { return type == 'c' || type == 'z'; }
inline char real_type(char type) { return type == 'c' ? 's' : type == 'z' ? 'd' : type; }
double epsilon(char type);
rocblas_datatype datatype(char type);
/// The nearest value of the type.
Z rounded(char type, Z value);

/// Device memory, freed with its last copy.
std::shared_ptr<void> device_memory(std::size_t bytes);

enum class Form { plain, batched, strided };

/// An array for each problem. A vector is a matrix of one row.
struct Array {
  /// A strided array is one in the batched form too.
  enum class Role { batch, strided, pivots, scalar, result, info };

  Role role;
  char type;
  Index count, rows, cols;
  Index step;    ///< the leading dimension or increment
  Index stride;  ///< from one problem to the next
  bool passes_step = true;
  bool passes_type = false;
  bool on_host = false;
  std::vector<Z> values;  ///< before the call, and then as the oracle leaves them
  std::vector<Z> got;     ///< after the call

  Z* data(Index b) { return values.data() + b * stride; }
  Index offset(Index b, Index i, Index j) const { return b * stride + i + (step < 0 ? j - (cols - 1) : j) * step; }
  Z& at(Index b, Index i, Index j) { return values[offset(b, i, j)]; }
  Z& at(Index b, Index j) { return at(b, 0, j); }

  /// Replaces each element (i, j) by `function` of it.
  Array& transform(const std::function<Z(Index i, Index j, Z value)>& function);
  Array& fill(Z value);
  /// NaN outside this triangle, and on a unit diagonal.
  Array& keep(rocblas_fill uplo, rocblas_diagonal diag = rocblas_diagonal_non_unit);
  /// For the _ex routines: its datatype follows the pointer.
  Array& typed() {
    passes_type = true;
    return *this;
  }
};

/// Stands for batch_count in an argument list where that is not the last.
inline constexpr struct BatchCount {
} kBatchCount;

/// An argument. An array brings its step and stride, as the form needs them.
struct Argument {
  Argument(Index integer) : value(integer) {}
  Argument(Array& operand) : array(&operand) {}
  Argument(BatchCount) : is_count(true) {}
  /// The array with a null pointer.
  static Argument null(Array& operand);
  /// A number of the real type that goes with `type`, passed by value.
  static Argument real(char type, double value);

  Index value = 0;
  Array* array = nullptr;
  bool is_count = false;
  bool is_null = false;
  bool is_real = false;
};

class Trial {
 public:
  /// Trials 0 to 11 go through the batch forms, index widths and pointer modes.
  Trial(char precision, int trial_number);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  const char type;
  const int number;
  Form form;
  bool wide;
  bool device_mode;
  Index count;
  rocblas_handle handle;

  /// Sets the number of problems, leaving the plain form if need be.
  void set_count(Index problems);

  Index draw(Index least, Index most);
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[draw(0, choices.size() - 1)];
  }
  /// A size from 1 to `most`, with small ones as likely as large ones.
  Index size(Index most);
  Index increment() { return pick({1, 1, 1, 2, -1, -3}); }
  rocblas_operation operation() { return pick({kNone, kTranspose, kAdjoint}); }
  rocblas_fill fill() { return pick({kLower, kUpper}); }
  rocblas_side side() { return pick({rocblas_side_left, rocblas_side_right}); }
  rocblas_diagonal diagonal() { return pick({rocblas_diagonal_unit, rocblas_diagonal_non_unit}); }

  // Arrays of random elements in [-1, 1], of the trial's type unless another is given.
  Array& matrix(Index rows, Index cols, char element = 0);
  /// A, where op(A) has these rows and columns.
  Array& matrix(rocblas_operation op, Index rows, Index cols, char element = 0);
  /// With no padding between columns or problems.
  Array& dense(Index rows, Index cols, char element = 0);
  Array& vector(Index n, Index increment, char element = 0);
  /// An array that has no step argument.
  Array& packed(Index n, char element = 0);
  Array& scalar(Z value, char element = 0);
  /// A random scalar, now and then 0 or 1.
  Array& any_scalar(char element = 0);
  /// One output for each problem, in the pointer mode.
  Array& result(char element = 0);
  Array& pivots(Index n);
  Array& info();
  char index_type() const { return wide ? 'l' : 'i'; }

  /// Calls this form of the function. A ? in its name stands for the trial's type.
  rocblas_status attempt(std::string_view name, const std::vector<Argument>& arguments);
  /// The same for a call that must succeed.
  void call(std::string_view name, const std::vector<Argument>& arguments);

  /// Runs `oracle` on each problem, and expects every array to match: outputs within `roundings` times the epsilon of
  /// their type, relative to their largest element or 1, and all other arrays exactly.
  void expect(std::initializer_list<Array*> outputs, double roundings, const std::function<void(Index b)>& oracle);

  /// With --digest, the program skips the oracles and prints a hash of what each test's calls stored.
  static bool digest_only();

 private:
  Array& add(Array::Role role, char element, Index rows, Index cols, Index step);

  std::mt19937_64 random_;
  std::deque<Array> arrays_;
  std::string last_call_;
};

/// Runs `body` for trials 0 to `trials` - 1 of each type, until one fails.
void sweep(std::string_view types, int trials, const std::function<void(Trial&)>& body);

#define EXPECT_STATUS(call, status) EXPECT_STREQ(rocblas_status_to_string(call), "rocblas_status_" #status)

/// A handle for the tests that call the typed prototypes.
class OwnHandle {
 public:
  OwnHandle() { EXPECT_EQ(rocblas_create_handle(&handle_), rocblas_status_success); }
  OwnHandle(const OwnHandle&) = delete;
  OwnHandle& operator=(const OwnHandle&) = delete;
  ~OwnHandle() { EXPECT_EQ(rocblas_destroy_handle(handle_), rocblas_status_success); }
  operator rocblas_handle() const { return handle_; }

 private:
  rocblas_handle handle_ = nullptr;
};

/// A device copy of some values.
template <class T>
class OnDevice {
 public:
  explicit OnDevice(const std::vector<T>& values) : size_(values.size()), memory_(device_memory(size_ * sizeof(T))) {
    EXPECT_EQ(hipMemcpy(memory_.get(), values.data(), size_ * sizeof(T), hipMemcpyHostToDevice), hipSuccess);
  }
  OnDevice(std::initializer_list<T> values) : OnDevice(std::vector<T>(values)) {}
  operator T*() const { return static_cast<T*>(memory_.get()); }
  std::vector<T> read() const {
    std::vector<T> values(size_);
    EXPECT_EQ(hipMemcpy(values.data(), memory_.get(), size_ * sizeof(T), hipMemcpyDeviceToHost), hipSuccess);
    return values;
  }

 private:
  std::size_t size_;
  std::shared_ptr<void> memory_;
};

}  // namespace rukh::test
