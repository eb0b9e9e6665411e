// The tests' dense matrices, their generators, and the calls of rocSOLVER and of reference LAPACK.
#include "libs/rocsolver/dense.hpp"

#include <cblas-netlib.h>

#include <algorithm>
#include <array>
#include <cmath>

extern "C" void dlatms_(), zlatms_(), zheev_(), zgesvd_();

namespace rukh::test {
namespace {

bool in(rocblas_fill part, Index i, Index j) { return part == rocblas_fill_full || (part == kLower ? i >= j : i <= j); }

Dense row_of(const std::vector<double>& x, Index n) {
  return Dense::of(1, n, [&](Index, Index j) { return x[j]; });
}

}  // namespace

Dense Dense::of(Index m, Index n, const std::function<Z(Index, Index)>& element) {
  Dense a(m, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) a(i, j) = element(i, j);
  }
  return a;
}

Dense Dense::identity(Index n) {
  return of(n, n, [](Index i, Index j) { return i == j ? 1 : 0; });
}

Dense Dense::block(Index i, Index j, Index m, Index n) const {
  return of(m, n, [&](Index p, Index q) { return (*this)(i + p, j + q); });
}

Dense Dense::transposed() const {
  return of(cols, rows, [&](Index i, Index j) { return (*this)(j, i); });
}

Dense Dense::adjoint() const {
  return of(cols, rows, [&](Index i, Index j) { return std::conj((*this)(j, i)); });
}

Dense Dense::triangle(rocblas_fill uplo, rocblas_diagonal diag) const {
  return of(rows, cols, [&](Index i, Index j) {
    return i == j && diag == rocblas_diagonal_unit ? 1 : in(uplo, i, j) ? (*this)(i, j) : 0;
  });
}

Dense Dense::hermitian(rocblas_fill uplo) const {
  return of(rows, cols, [&](Index i, Index j) {
    return i == j ? (*this)(i, j).real() : in(uplo, i, j) ? (*this)(i, j) : std::conj((*this)(j, i));
  });
}

Dense Dense::on_diagonal(Index m, Index n, const Dense& beside, rocblas_fill uplo) const {
  return of(m, n, [&](Index i, Index j) -> Z {
    const Index k = std::min(i, j);
    if (i == j) return k < cols ? (*this)(0, k) : 0;
    return std::abs(i - j) == 1 && k < beside.cols && in(uplo, i, j) ? beside(0, k) : 0;
  });
}

double Dense::norm() const {
  double largest = 0;
  for (Index j = 0; j < cols; ++j) {
    double sum = 0;
    for (Index i = 0; i < rows; ++i) sum += std::sqrt(std::norm((*this)(i, j)));
    if (std::isnan(sum)) return sum;
    largest = std::max(largest, sum);
  }
  return largest;
}

Dense operator*(const Dense& a, const Dense& b) {
  if (a.cols != b.rows) throw std::logic_error("the factors do not fit");
  Dense c(a.rows, b.cols);
  const Z one = 1;
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, c.rows, c.cols, a.cols, &one, a.values.data(), a.ld(),
              b.values.data(), b.ld(), &one, c.values.data(), c.ld());
  return c;
}

Dense operator+(const Dense& a, const Dense& b) {
  if (a.rows != b.rows || a.cols != b.cols) throw std::logic_error("the terms do not fit");
  return Dense::of(a.rows, a.cols, [&](Index i, Index j) { return a(i, j) + b(i, j); });
}

Dense operator-(const Dense& a, const Dense& b) { return a + b / -1; }

Dense operator/(const Dense& a, double divisor) {
  return Dense::of(a.rows, a.cols, [&](Index i, Index j) { return a(i, j) / divisor; });
}

Dense input(Array& a, Index b) {
  return Dense::of(a.rows, a.cols, [&](Index i, Index j) { return a.at(b, i, j); });
}

void store(Array& a, Index b, const Dense& x) {
  for (Index j = 0; j < x.cols; ++j) {
    for (Index i = 0; i < x.rows; ++i) a.at(b, i, j) = rounded(a.type, x(i, j));
  }
}

Dense output(Array& a, Index b, Index cols, rocblas_fill part) {
  if (a.got.empty()) return input(a, b);  // it was no argument of the call
  return Dense::of(a.rows, cols < 0 ? a.cols : cols,
                   [&](Index i, Index j) { return in(part, i, j) ? a.at(b, i, j) = a.got[a.offset(b, i, j)] : 0; });
}

double number(Array& a, Index b) { return output(a, b)(0, 0).real(); }

void expect_small(const char* what, const Dense& error, double size, double epsilon) {
  EXPECT_LE(error.norm(), 30 * std::max(error.rows, error.cols) * epsilon * size)
      << what << ", " << error.rows << " by " << error.cols;
}

void expect_orthonormal(const char* what, const Dense& columns, char type) {
  const double longer = static_cast<double>(columns.rows) / std::max<Index>(columns.cols, 1);
  expect_small(what, columns.adjoint() * columns - Dense::identity(columns.cols), longer, epsilon(type));
}

Hardness::Hardness(const Trial& t)
    : Hardness(t, static_cast<Kind>((t.number + (t.type == 'c' || t.type == 'd' ? 5 : 0)) % kKinds)) {}

Hardness::Hardness(const Trial& t, Kind own) : kind(own), type(t.type), scale(1), epsilon(test::epsilon(t.type)) {
  const bool single = real_type(type) == 's';
  if (kind == huge) scale = single ? 0x1p116 : 0x1p1012;
  if (kind == tiny) scale = single ? 0x1p-102 : 0x1p-968;
  if (kind == subnormal) scale = single ? 0x1p-128 : 0x1p-1024, epsilon *= 16;
}

Array& Hardness::fill(Array& a, char symmetry) const {
  const Index m = a.rows, n = a.cols, k = std::min(m, n);
  const bool definite = symmetry == 'P', shaped = (kind >= graded && kind <= rank_deficient) || definite;
  for (Index b = 0; b < a.count && k > 0; ++b) {
    Dense x = symmetry == 'N' ? input(a, b) : input(a, b).hermitian(kLower);
    if (kind == identity || (kind == zero && !definite)) {
      x = Dense::of(m, n, [&](Index i, Index j) { return kind == identity && i == j ? 1 : 0; });
    } else if (shaped) {
      std::vector<int> seed{static_cast<int>(m % 4096), static_cast<int>(n % 4096), static_cast<int>(b % 4096), 1};
      std::vector<double> values(k), reals(m * n);
      for (Index i = 0; i < k / 2; ++i) values[i] = 1 + i % 3;
      const double condition = !definite ? 1 / epsilon : kind <= rank_deficient ? 1 / std::sqrt(epsilon) : 4, most = 1;
      const int mode = kind == one_large ? 1 : kind == one_small ? 2 : kind == rank_deficient && !definite ? 0 : 3;
      Dense work(3 * std::max(m, n), 1);
      const void* const to = is_complex(type) ? static_cast<void*>(x.values.data()) : reals.data();
      EXPECT_EQ(lapack(is_complex(type) ? zlatms_ : dlatms_,
                       {m, n, 'S', seed, symmetry, values, mode, &condition, &most, m - 1, n - 1, 'N', to, m, work}),
                0);
      if (!is_complex(type)) std::ranges::copy(reals, x.values.begin());
    }
    store(a, b, Dense::of(m, n, [&](Index i, Index j) { return x(i, j) * scale; }));
  }
  return a;
}

Array& strided(Trial& t, Index n, char element) { return strided(t.packed(std::max<Index>(n, 0), element)); }

Array& strided(Array& matrix) {
  matrix.role = Array::Role::strided;
  return matrix;
}

Array& each(Trial& t, char element) {
  Array& array = t.result(element).fill(-1);
  array.on_host = false;
  return array;
}

Index size_of(Trial& t, Index most) {
  return t.number == 7 ? t.pick<Index>({0, 0, 3}) : t.number == 3 ? most : t.size(most);
}

void trials(std::string_view types, int count, int forms, const std::function<void(Trial&)>& body) {
  sweep(types, count, [&](Trial& t) {
    if (!(forms & kBatches)) t.form = Form::plain, t.count = 1;
    if (!(forms & kWide)) t.wide = false;
    body(t);
  });
}

std::string routine(const Trial& t, std::string name, bool renamed) {
  if (renamed && is_complex(t.type) && (name.starts_with("or") || name.starts_with("sy")))
    name.replace(0, 2, name[0] == 'o' ? "un" : "he");
  return "rocsolver_?" + name;
}

void run(Trial& t, const std::string& name, const std::vector<Argument>& arguments) {
  for (std::size_t i = 0; t.number < 3 && !Trial::digest_only() && i < arguments.size(); ++i) {
    std::vector<Argument> wrong = arguments;
    const Argument& own = arguments[i];
    if (own.array && own.array->rows * own.array->cols > 0) {
      wrong[i].is_null = true;
      EXPECT_STATUS(t.attempt(name, wrong), invalid_pointer) << name << ", argument " << i;
    } else if (!own.array && !own.is_real && own.value > 0 && own.value != rocblas_outofplace) {
      wrong[i].value = -1;
      const rocblas_status status = t.attempt(name, wrong);
      EXPECT_TRUE(status == rocblas_status_invalid_size || status == rocblas_status_invalid_value)
          << name << ", argument " << i << ": " << rocblas_status_to_string(status);
    }
  }

  constexpr std::size_t kGuard = 256;
  std::size_t bytes = 0;
  std::vector<Argument> nulls = arguments;
  for (Argument& argument : nulls) argument.is_null = true;
  ASSERT_STATUS(rocblas_start_device_memory_size_query(t.handle), success);
  const rocblas_status answer = t.attempt(name, nulls);
  ASSERT_STATUS(rocblas_stop_device_memory_size_query(t.handle, &bytes), success);
  ASSERT_EQ(answer, bytes > 0 ? rocblas_status_size_increased : rocblas_status_size_unchanged) << name;

  const std::shared_ptr<void> workspace = device_memory(bytes + kGuard);
  ASSERT_EQ(hipMemset(workspace.get(), 0xff, bytes + kGuard), hipSuccess);
  ASSERT_STATUS(rocblas_set_workspace(t.handle, workspace.get(), std::max<std::size_t>(bytes, 1)), success);
  t.call(name, arguments);
  ASSERT_STATUS(rocblas_set_workspace(t.handle, nullptr, 0), success);
  std::array<char, kGuard> guard{};
  ASSERT_EQ(hipMemcpy(guard.data(), static_cast<char*>(workspace.get()) + bytes, kGuard, hipMemcpyDeviceToHost),
            hipSuccess);
  EXPECT_EQ(std::ranges::count(guard, '\xff'), kGuard) << name << " wrote past its workspace";
}

int lapack(void (*function)(), std::vector<Reference> arguments, bool with_work) {
  static std::vector<Z> work(1 << 18);
  int info = 0;
  if (with_work) arguments.insert(arguments.end(), {work, std::ssize(work)});
  arguments.emplace_back(&info);
  // The lengths of the letters follow the arguments, and are all 1.
  std::array<std::uintptr_t, 28> words{};
  words.fill(1);
  for (std::size_t i = 0; const Reference& x : arguments)
    words[i++] = reinterpret_cast<std::uintptr_t>(x.pointer  ? x.pointer
                                                  : x.letter ? static_cast<const void*>(&x.letter)
                                                             : &x.integer);
  std::apply([&](auto... word) { reinterpret_cast<void (*)(decltype(word)...)>(function)(word...); }, words);
  return info;
}

Dense eigenvalues(Dense a) {
  std::vector<double> values(a.rows + 1), reals(3 * a.rows + 1);
  Dense work(64 * a.ld(), 1);
  EXPECT_EQ(lapack(zheev_, {'N', 'L', a.rows, a, a.ld(), values, work, work.rows, reals}), 0);
  return row_of(values, a.rows);
}

Dense singular_values(Dense a) {
  const Index k = std::min(a.rows, a.cols);
  std::vector<double> values(k + 1), reals(5 * k + 1);
  Dense work(64 * (a.ld() + a.cols), 1);
  EXPECT_EQ(lapack(zgesvd_, {'N', 'N', a.rows, a.cols, a, a.ld(), values, work, 1, work, 1, work, work.rows, reals}),
            0);
  return row_of(values, k);
}

Part::Part(Trial& t, const Dense& all, double scale, bool descending, bool by_value_allowed)
    : kind(t.draw(0, 2)), count(all.cols) {
  if (kind == 1 && !by_value_allowed) kind = 2;
  if (kind == 0) return;
  const Index n = all.cols;
  first = t.draw(0, std::max<Index>(n - 1, 0));
  Index end = n == 0 ? 0 : t.draw(first + 1, n);
  if (kind == 2) {
    il = first + 1, iu = end, count = end - first;
    return;
  }
  const double size = std::max(all.norm(), 0.01), sign = descending ? -1 : 1;
  const auto value = [&](Index i) { return i < 0 ? -2 * size : i >= n ? 2 * size : sign * all(0, i).real(); };
  while (value(first) - value(first - 1) < size / 1000) --first;
  while (value(end) - value(end - 1) < size / 1000) ++end;
  const double from = sign * (value(first - 1) + value(first)) / 2, to = sign * (value(end - 1) + value(end)) / 2;
  low = (descending ? std::max(to, 0.0) : from) * scale, high = (descending ? from : to) * scale;
  if (n == 0) low = 0, high = 1;
  count = end - first;
}

}  // namespace rukh::test
