// What rocblas-bench knows of each routine: the shapes of its operands, its work, and its definition.
#include "libs/rocblas/bench/problem.hpp"

namespace rukh::bench {
namespace {

using linalg::Fill;

bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

Fill stored_part(const Problem& p) {
  return !p.has("uplo") ? Fill::full : p["uplo"] == rocblas_fill_lower ? Fill::lower : Fill::upper;
}

bool plain(const Problem& p, const char* op) { return !p.has(op) || p[op] == rocblas_operation_none; }

Dense apply(const Problem& p, const char* op, const Dense& a) {
  return plain(p, op) ? a : a.flipped(p[op] == rocblas_operation_conjugate_transpose);
}

/// Declares a matrix that `op` turns into one of m rows and n columns.
void operand(Problem& p, const char* name, const char* op, Index m, Index n) {
  p.matrix(name, plain(p, op) ? m : n, plain(p, op) ? n : m);
}

/// Level 2's matrix, in the storage that the routine's parameters imply. Returns its name.
const char* stored_matrix(Problem& p, Index m, Index n) {
  const Fill fill = stored_part(p);
  if (p.has("AP"))
    p.packed("AP", n, fill);
  else if (p.has("kl"))
    p.band("A", m, n, p["kl"], p["ku"]);
  else if (p.has("k"))
    p.band("A", n, n, fill == Fill::lower ? p["k"] : 0, fill == Fill::upper ? p["k"] : 0);
  else
    p.matrix("A", m, n, fill);
  return p.has("AP") ? "AP" : "A";
}

/// op(A), where A is the general, triangular, symmetric or Hermitian matrix that `stored` stands for.
Dense whole(const Problem& p, Dense stored) {
  const bool hermitian = p.family().starts_with('h'), mirrored = p.has("uplo") && !p.has("diag");
  const Dense diagonal = stored;
  if (mirrored) stored = stored + stored.flipped(hermitian);
  for (Index i = 0; p.has("uplo") && i < stored.rows; ++i) {
    stored(i, i) = hermitian                                         ? diagonal(i, i).real()
                   : !mirrored && p["diag"] == rocblas_diagonal_unit ? 1
                                                                     : diagonal(i, i);
  }
  return apply(p, "transA", stored);
}

bool acts_as_lower(const Problem& p) { return (stored_part(p) == Fill::lower) == plain(p, "transA"); }

Dense with_real_diagonal(Dense a, bool hermitian) {
  for (Index i = 0; hermitian && i < a.rows; ++i) a(i, i).imag(0);
  return a;
}

void reduction(Problem& p, std::string_view name) {
  p.output("result", false);
  p.reference = [name, skips = !name.starts_with("dot") && p["incx"] <= 0](Values& v) {
    const Dense x = skips ? Dense() : std::move(v["x"]);
    const auto size = [&](Index i) { return std::abs(x(i).real()) + std::abs(x(i).imag()); };
    double sum = 0;
    Index best = 0;
    for (Index i = 0; i < x.rows; ++i) {
      sum += name == "nrm2" ? std::norm(x(i)) : size(i);
      if (name == "iamax" ? size(i) > size(best) : size(i) < size(best)) best = i;
    }
    const double position = x.rows == 0 ? 0 : best + 1.0;
    v["result"] = name.starts_with("dot") ? x.flipped(name == "dotc") * v["y"]
                                          : Dense(name == "asum"   ? sum
                                                  : name == "nrm2" ? std::sqrt(sum)
                                                                   : position);
  };
}

void level1(Problem& p, std::string_view name) {
  const Index n = p["n"];
  p.vector("x", n);
  if (p.has("y")) p.vector("y", n);
  p.flops = (name.starts_with("rot")                        ? 6.0
             : among(name, {"copy", "swap"})                ? 0
             : among(name, {"axpy", "dot", "dotc", "nrm2"}) ? 2
                                                            : 1) *
            n;
  if (p.has("result")) return reduction(p, name);
  if (p.has("param")) p.vector("param", 5);
  if (p.has("y")) p.output("y", name != "copy");
  if (!among(name, {"copy", "axpy"})) p.output("x");
  p.reference = [name, forward = p["incx"] > 0](Values& v) {
    const Dense x = v["x"], y = v["y"];
    const auto rotate = [&](Z h11, Z h21, Z h12, Z h22) { v["x"] = h11 * x + h12 * y, v["y"] = h21 * x + h22 * y; };
    if (name == "copy" || name == "swap") rotate(0, 1, 1, 0);
    if (name == "axpy") rotate(1, v["alpha"](0), 0, 1);
    if (name == "scal" && forward) v["x"] = v["alpha"](0) * x;
    if (name == "rot") rotate(v["c"](0).real(), -std::conj(v["s"](0)), v["s"](0), v["c"](0).real());
    if (name == "rotm") rotate(v["param"](1), v["param"](2), v["param"](3), v["param"](4));
  };
}

void level2(Problem& p) {
  const std::string_view name = p.family();
  const Index n = p["n"], m = p.has("m") ? p["m"] : n;
  const char* a = stored_matrix(p, m, n);
  const double band = p.has("kl") ? p["kl"] + p["ku"] + 1 : p.has("k") ? 2 * p["k"] + 1 : m;
  const double area = n * std::min<double>(band, m);
  if (p.has("beta")) {
    p.vector("x", plain(p, "transA") ? n : m);
    p.vector("y", plain(p, "transA") ? m : n);
    p.output("y");
    p.flops = 2 * area;
    p.reference = [&p, a, empty = m == 0 || n == 0](Values& v) {
      if (!empty) v["y"] = v["alpha"](0) * (whole(p, v[a]) * v["x"]) + v["beta"](0) * v["y"];
    };
  } else if (p.has("diag")) {
    p.vector("x", n);
    p.output("x");
    p.dominant(a);
    p.flops = area;
    p.reference = [&p, a, solve = name.ends_with("sv")](Values& v) {
      v["x"] = solve ? whole(p, v[a]).solve(acts_as_lower(p), v["x"]) : whole(p, v[a]) * v["x"];
    };
  } else {
    p.vector("x", m);
    if (p.has("y")) p.vector("y", n);
    p.output(a);
    p.flops = (p.has("y") ? 2 : 1) * area;
    p.reference = [&p, a, name](Values& v) {
      const bool hermitian = name.starts_with('h') && v["alpha"](0) != 0.0;
      const Dense change = v["alpha"](0) * v["x"] * v[p.has("y") ? "y" : "x"].flipped(hermitian || name == "gerc");
      v[a] = with_real_diagonal(v[a] + (name.ends_with('2') ? change + change.flipped(hermitian) : change), hermitian);
    };
  }
}

/// gemm and its relatives with an inner dimension k.
void product(Problem& p, std::string_view name) {
  const Index n = p["n"], m = p.has("m") ? p["m"] : n, k = p["k"];
  const char* const out = p.has("D") ? "D" : "C";
  operand(p, "A", "transA", m, k);
  if (p.has("transB"))
    operand(p, "B", "transB", k, n);
  else if (p.has("B"))
    operand(p, "B", "transA", n, k);
  p.matrix("C", m, n, stored_part(p));
  if (p.has("D")) p.matrix("D", m, n);
  p.output(out, !p.has("D"));
  p.flops = (p.has("m") || name.ends_with("2k") ? 2.0 : 1.0) * m * n * k;
  p.reference = [&p, name, out, k](Values& v) {
    const bool hermitian = name.starts_with('h');
    // Not even the diagonal is made real then.
    if (hermitian && (k == 0 || v["alpha"](0) == 0.0) && v["beta"](0) == 1.0) return;
    const Dense a = v["alpha"](0) * apply(p, "transA", v["A"]), c = v["beta"](0) * v["C"];
    const Dense b =
        p.has("transB") ? apply(p, "transB", v["B"]) : apply(p, "transA", v[p.has("B") ? "B" : "A"]).flipped(hermitian);
    if (name != "geam") {
      const Dense ab = a * b;
      v[out] = with_real_diagonal(c + (name.ends_with("2k") ? ab + ab.flipped(hermitian) : ab), hermitian);
      return;
    }
    v[out] = Dense(c.rows, c.cols, [&, min_plus = p["geam_ex_op"] == 0, alpha = v["alpha"](0)](Index i, Index j) {
      double result = c(i, j).real();
      for (Index l = 0; l < a.cols; ++l) {
        const double x = a(i, l).real(), y = (alpha * b(l, j)).real();
        result = min_plus ? std::min(result, x + y) : result + std::min(x, y);
      }
      return result;
    });
  };
}

/// symm, hemm, trmm and trsm.
void one_sided(Problem& p, std::string_view name) {
  const bool left = p["side"] == rocblas_side_left;
  const Index m = p["m"], n = p["n"], order = left ? m : n;
  p.matrix("A", order, order, stored_part(p));
  p.matrix("B", m, n);
  if (p.has("C")) p.matrix("C", m, n);
  if (p.has("invA")) p.matrix("invA", 0, 0);
  p.output(p.has("C") ? "C" : "B", name != "trmm");
  if (name == "trsm") p.dominant("A");
  p.flops = (p.has("diag") ? 1.0 : 2.0) * m * n * order;
  p.reference = [&p, left](Values& v) {
    const Dense a = whole(p, v["A"]), b = v["alpha"](0) * v["B"];
    if (!p.has("C"))
      v["B"] = left ? a.solve(acts_as_lower(p), b) : a.flipped().solve(!acts_as_lower(p), b.flipped()).flipped();
    else
      v["C"] = (left ? a * b : b * a) + (p.has("beta") ? v["beta"](0) : 0) * v["C"];
  };
}

void trtri(Problem& p) {
  const Index n = p["n"];
  p.matrix("A", n, n, stored_part(p));
  p.matrix("invA", n, n);
  p.dominant("A");
  p.output("invA", false);
  p.flops = 1.0 / 3 * n * n * n;
  p.reference = [&p, n](Values& v) {
    v["invA"] = whole(p, v["A"]).solve(acts_as_lower(p), Dense(n, n, [](Index i, Index j) { return i == j; }));
  };
}

/// geam and dgmm.
void element_wise(Problem& p) {
  const Index m = p["m"], n = p["n"];
  const bool left = p.has("side") && p["side"] == rocblas_side_left;
  operand(p, "A", "transA", m, n);
  if (p.has("B"))
    operand(p, "B", "transB", m, n);
  else
    p.vector("x", left ? m : n);
  p.matrix("C", m, n);
  p.output("C", false);
  p.flops = (p.has("B") ? 3.0 : 1.0) * m * n;
  p.reference = [=, &p](Values& v) {
    const Dense &a = v["A"], &x = v["x"];
    if (p.has("B"))
      v["C"] = v["alpha"](0) * apply(p, "transA", a) + v["beta"](0) * apply(p, "transB", v["B"]);
    else
      v["C"] = Dense(m, n, [&](Index i, Index j) { return a(i, j) * x(left ? i : j); });
  };
}

}  // namespace

void describe(Problem& p) {
  std::string_view name = p.family();
  if (name.ends_with("_ex")) name.remove_suffix(3);
  if (among(name, {"rotg", "rotmg"})) {
    for (const char* number : {"a", "b", "c", "s", "d1", "d2", "x1", "y1", "param"}) {
      if (p.has(number)) p.vector(number, std::string_view(number) == "param" ? 5 : 1);
    }
  } else if (!p.has("A") && !p.has("AP")) {
    level1(p, name);
  } else if (name == "trtri") {
    trtri(p);
  } else if (among(p.family(), {"geam", "dgmm"})) {
    element_wise(p);
  } else if (p.has("x")) {
    level2(p);
  } else if (p.has("side")) {
    one_sided(p, name);
  } else {
    product(p, name);
  }
}

}  // namespace rukh::bench
