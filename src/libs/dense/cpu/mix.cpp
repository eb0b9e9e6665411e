// The products of divide and conquer on the CPU, which can look at its operands before it multiplies them.
//
// Each value that has deflated gives the mix a column with one element, or a few, and mostly a row of zeros besides.
// gemm gets only the other rows and columns, a tile at a time.
#include <vector>

#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/gemm.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

/// Returns false, having done nothing, if too little has deflated.
template <class R>
bool multiply_sparsely(Matrix<const R> a, Matrix<const R> mix, Matrix<R> c, int threads) {
  const Index m = mix.rows, n = mix.cols;
  std::vector<int> elements(n), last_rows(n);
  for (int i = 0; i < m; ++i) {
    at_chosen_level([=, row = &mix(i, 0), counts = elements.data(), lasts = last_rows.data()](auto /*level*/) {
      for (Index j = 0; j < n; ++j) counts[j] += row[j] != 0, lasts[j] = std::max(lasts[j], row[j] != 0 ? i : 0);
    });
  }
  std::vector<Index> sparse, dense, rows;
  for (Index j = 0; j < n; ++j) (elements[j] <= kSparseMixElements ? sparse : dense).push_back(j);
  if (kSparseMixShare * std::ssize(sparse) < n) return false;

  for (const Index j : sparse) {
    Index i = last_rows[j];
    elements[j] == 0 ? void(std::fill_n(&c(0, j), c.rows, R(0))) : Team::scale(c.rows, mix(i, j), &a(0, i), &c(0, j));
    for (int left = elements[j] - 1; left > 0; --left) {
      while (mix(--i, j) == 0) continue;
      Team::axpy(c.rows, mix(i, j), &a(0, i), &c(0, j));
    }
  }
  for (Index i = 0; i < m; ++i) {
    if (std::ranges::any_of(dense, [row = &mix(i, 0)](Index j) { return row[j] != 0; })) rows.push_back(i);
  }

  const Index k = std::ssize(rows);
  if (k == 0) return true;
  const Index tile = std::clamp<Index>(kMixTileBytes / sizeof(R) / k, 1, kMostMixTile);
  const Cut across(std::ssize(dense), tile), down(c.rows, tile);
  Scratch scratch;
  const Matrix<R> left{scratch.take<R>(down.length * k), down.length, k, 1, down.length};
  const Matrix<R> right{scratch.take<R>(k * across.length), k, across.length, across.length, 1};
  const Matrix<R> product{scratch.take<R>(down.length * across.length), down.length, across.length, 1, down.length};
  for (Index piece = 0; piece < across.pieces; ++piece) {
    const Index* const cols = &dense[across.first(piece)];
    const Index width = across.length_of(piece);
    for (Index l = 0; l < k; ++l) {
      for (Index j = 0; j < width; ++j) right(l, j) = mix(rows[l], cols[j]);
    }
    for (Index part = 0; part < down.pieces; ++part) {
      const Index top = down.first(part), height = down.length_of(part);
      for (Index l = 0; l < k; ++l) std::copy_n(&a(top, rows[l]), height, &left(0, l));
      gemm<R>(
          {R(1), left.block(0, 0, height, k), right.block(0, 0, k, width), R(0), product.block(0, 0, height, width)},
          threads);
      for (Index j = 0; j < width; ++j) std::copy_n(&product(0, j), height, &c(top, cols[j]));
    }
  }
  return true;
}

}  // namespace

template <class R>
bool run_apply_mix(Device device, const ApplyMix<R>& step) {
  const auto& [a, mix, c] = step;
  if (device.only_measures() || mix.rows < kSparseMixFrom) return false;
  run_batch(c.count, kernels<R>().cycles(static_cast<double>(c.rows) * c.cols * mix.rows),
            [&](Index b, Workers workers) {
              if (!multiply_sparsely(a[b], mix[b], c[b], workers.threads))
                gemm<R>({R(1), a[b], mix[b], R(0), c[b]}, workers.threads);
            });
  return true;
}

template bool run_apply_mix(Device, const ApplyMix<float>&);
template bool run_apply_mix(Device, const ApplyMix<double>&);

}  // namespace rukh::linalg::cpu
