// A case of the benchmark, and the contenders that run it.
#pragma once

#include <rocblas/rocblas.h>

#include <cstring>

#include "operands.hpp"
#include "peer.hpp"

namespace rukh::bench {

struct Case {
  std::string routine;  ///< such as "dgemm"
  std::string options;  ///< the routine's letters for sides, triangles and operations, in its order
  int m, n, k, count;
};

struct Contender {
  std::string name;
  std::function<void()> run;
};

struct Race {
  std::function<void()> reset;  ///< restores the operands that a run overwrites, if it also reads them
  std::function<void()> spoil;  ///< makes the check fail until the next run
  std::function<bool()> check;
  std::vector<Contender> contenders;
};

// The types of Fortran's arguments.
using Int = const int*;
using Char = const char*;

inline rocblas_operation operation(char op) {
  return op == 'N'   ? rocblas_operation_none
         : op == 'T' ? rocblas_operation_transpose
                     : rocblas_operation_conjugate_transpose;
}

template <class T>
std::function<void()> fill_with_nan(const Matrices<T>& a) {
  return [a] { std::memset(static_cast<void*>(a[0]), 0xff, a.size() * sizeof(T)); };
}

Contender rukh(const auto& call) {
  return {"Rukh", [call] {
            require(call());
            require(hipStreamSynchronize(nullptr));
          }};
}

}  // namespace rukh::bench
