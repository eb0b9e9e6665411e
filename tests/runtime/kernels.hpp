// The kernels of the runtime's tests. They have a file of their own, so that the tests are plain C++.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdint>

struct Mixed {
  char letter;
  alignas(64) double number;
  short tail[600];
};

/// x[i] = x[i] * factor + term, for each thread i.
__global__ void affine(int* x, int factor, int term);

/// Counts each thread of a grid of any shape in its own element.
__global__ void count_threads(int* counts);

__global__ void sum_arguments(double* sum, char a, Mixed b, std::int64_t c, float d);
__global__ void reverse_in_shared(int* x, int count);
__global__ void bounded_to_64(int* x);

/// Spins until the host or another kernel sets `*flag`.
__global__ void await_flag(volatile int* flag);
__global__ void set_flag(volatile int* flag);

/// The same, but it gives up after some seconds. It adds 1 to `*seen` if it did not.
__global__ void await_briefly(volatile int* flag, int* seen);

/// Adds 1 to `*word`, atomically, until `*stop` is set, and then stores how often it did.
__global__ void count_until(volatile int* stop, int* word, int* rounds);

/// With malloc and free, for each thread's element.
__global__ void allocate_each(char** blocks, std::size_t bytes);
__global__ void free_each(char** blocks);

/// No block ends until all have started.
__global__ void meet(unsigned* arrivals);

/// Block i waits for block i - 1, and adds 1 to what that one wrote.
__global__ void relay(volatile int* values);

/// Adds the constant to each element of the table, and 1 to the managed variable.
__global__ void use_variables();

/// Halves the least normal float, and rounds 1/3.
__global__ void round_floats(float* x);

/// Each thread starts with its element plus 0, 1, and so on. In each round, every value in turn is xored with the sum
/// of the next and a constant. The last value is the result. It is in registers.hip.
__global__ void stir(std::uint64_t* x, int rounds);
inline constexpr int kStirredValues = 72;
const void* stir_term_symbol();

const void* table_symbol();     ///< int[4], at first {1, 2, 3, 4}
const void* constant_symbol();  ///< int
int& managed_variable();        ///< at first 7
