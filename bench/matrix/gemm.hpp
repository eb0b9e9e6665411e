// C = A times the transpose of B, for square matrices that are stored by rows. A and B hold halves, and C floats.
#pragma once

/// The order is a multiple of this.
inline constexpr int kGemmBlock = 128;

// Each queues the product on the null stream. gemm.hip defines one of them, by what it is compiled for.
extern "C" {
using Gemm = void(const void* a, const void* b, float* c, int order);
[[gnu::visibility("default")]] Gemm gemm_by_mfma, gemm_by_wmma, gemm_by_cuda;
}
