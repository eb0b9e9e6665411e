#include "dense/problem.hpp"

#include <cmath>
#include <map>

#include "dense/trial.hpp"

namespace rukh::bench {
namespace {

/// A real routine reads only the first part.
Scalar scalar(Type type, Exact value, bool real) {
  struct alignas(16) Forms {
    std::complex<double> as_double;
    std::complex<float> as_float;
    std::int32_t as_integer;
  };
  static std::map<std::pair<double, double>, Forms> constants;
  if (real || !is_complex(type)) value.imag(0);
  Forms& forms = constants[{value.real(), value.imag()}];
  forms = {value, std::complex<float>(value), static_cast<std::int32_t>(value.real())};
  if (type == Type::int8) return {double(forms.as_integer), &forms.as_integer};
  return real_type(type) == Type::d ? Scalar{value, &forms.as_double} : Scalar{value, &forms.as_float};
}

}  // namespace

std::string Routine::name(Type type) const {
  return std::string(is_complex(type) ? names.substr(names.find('/') + 1) : names.substr(0, names.find('/')));
}

std::string Case::family() const { return routine->name(Type::d); }

bool Case::hermitian() const { return family()[0] == 'h'; }

rocblas_operation Case::operation(int i) const {
  if (options[i] == 'N') return rocblas_operation_none;
  return options[i] == 'C' && is_complex(type) ? rocblas_operation_conjugate_transpose : rocblas_operation_transpose;
}

Map Case::op(int i, const Map& a) const {
  return options[i] == 'N' ? a : options[i] == 'T' ? transpose(a) : adjoint(a);
}

Map Case::triangular(int i, int diagonal, const Matrices& a) const {
  if (options[diagonal] == 'N') return a.only(triangle(i));
  return a.only(options[i] == 'L' ? kBelowDiagonal : kAboveDiagonal) + identity(a.rows);
}

Scalar Case::alpha(bool real) const { return scalar(type, scaled ? Exact(-1.25, 0.5) : 1, real); }
Scalar Case::beta(bool real) const { return scalar(type, scaled ? Exact(1.5, -0.25) : 0, real); }

Matrices Case::random(const Layout& layout, double scale) const {
  return Matrices(type, layout, count).randomised(++operands_made, scale);
}

Matrices Case::random_for(int i, int rows, int cols) const {
  return options[i] == 'N' ? random(rows, cols) : random(cols, rows);
}

Matrices Case::solvable(const Layout& layout) const {
  const Index width = std::min<Index>(std::max(layout.rows, layout.cols), layout.part.last - layout.part.first + 1);
  return random(layout, 0.4 / std::sqrt(width)).with_diagonal(1.25);
}

const std::vector<Routine>& routines() {
  static const std::vector<Routine> all = [] {
    std::vector<Routine> rows;
    for (const auto table : {level1_routines, level2_routines, level3_routines, factor_routines, spectral_routines})
      std::ranges::copy(table(), std::back_inserter(rows));
    return rows;
  }();
  return all;
}

Work work_of(const Case& c) {
  const Shape& shape = c.routine->shape;
  const double all = c.routine->weight * c.count;
  if (!shape.products) return Work::bytes(all * shape.elements(c) * size_of(c.type));
  return Work::flops(all * shape.products(c) * (is_complex(c.type) ? 8 : 2));
}

std::string function_name(Type type, const std::string& routine) {
  const std::string letter(1, "sdcz"[int(type)]), real(is_complex(type) ? 1 : 0, "sd"[int(type) % 2]);
  if (routine.starts_with("iam")) return "i" + letter + routine.substr(1);
  if (routine == "nrm2" || routine == "asum") return real + letter + routine;
  return routine == "rot" ? letter + real + routine : letter + routine;
}

Problem solved(Case c, std::string_view family, const std::string& options) {
  c.routine = &*std::ranges::find(routines(), family, [](const Routine& r) { return r.name(Type::d); });
  c.options = options;
  c.operands_made += 100;
  const auto trial = std::make_shared<Trial>(c);
  trial->rukh(Clock::host).run();
  return trial->problem();
}

}  // namespace rukh::bench
