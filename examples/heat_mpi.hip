// Solves Poisson's equation on a square by conjugate gradients, with a strip of rows on each MPI rank.
//
//   hipcc heat_mpi.hip $(mpicc --showme:compile) $(mpicc --showme:link) -lrocblas -o heat && mpirun -n 4 ./heat
//
// MPI gets device buffers, so a GPU needs an MPI that knows it. The CPU device works with any.
#define OMPI_SKIP_MPICXX
#include <hip/hip_runtime.h>
#include <mpi.h>
#include <rocblas/rocblas.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

constexpr int kSide = 256;
constexpr int kMostSteps = 10 * kSide;

template <class Status>
void check(Status status) {
  if (status == 0) return;
  std::fprintf(stderr, "a call of HIP or rocBLAS failed with status %d\n", static_cast<int>(status));
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

// The temperatures to be found.
__global__ void fill(double* u, int first_row) {
  const double x = (threadIdx.x + 1.0) / (kSide + 1), y = (first_row + blockIdx.x + 1.0) / (kSide + 1);
  u[blockIdx.x * kSide + threadIdx.x] = x * (1 - x) * y * (1 - y) * exp(3 * x * y);
}

// `u` has one more row above, and one below.
__global__ void laplacian(double* result, const double* u) {
  const int column = threadIdx.x, i = blockIdx.x * kSide + column;
  const double left = column > 0 ? u[i - 1] : 0, right = column < kSide - 1 ? u[i + 1] : 0;
  result[i] = 4 * u[i] - left - right - u[i - kSide] - u[i + kSide];
}

class Strip {
 public:
  Strip() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    first_row = rank * kSide / ranks;
    rows = (rank + 1) * kSide / ranks - first_row;
    int devices = 0;
    check(hipGetDeviceCount(&devices));
    check(hipSetDevice(rank % devices));
    check(rocblas_create_handle(&handle_));
  }

  [[nodiscard]] double* zeros() const {
    double* u = nullptr;
    check(hipMalloc(&u, sizeof(double) * (rows + 2) * kSide));
    check(hipMemset(u, 0, sizeof(double) * (rows + 2) * kSide));
    return u + kSide;
  }

  void apply(double* result, double* u) const {
    const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    const auto pass = [](const double* from, int receiver, double* to, int sender) {
      MPI_Sendrecv(from, kSide, MPI_DOUBLE, receiver, 0, to, kSide, MPI_DOUBLE, sender, 0, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
    };
    check(hipDeviceSynchronize());
    pass(u, above, u + rows * kSide, below);
    pass(u + (rows - 1) * kSide, below, u - kSide, above);
    laplacian<<<rows, kSide>>>(result, u);
  }

  double dot(const double* x, const double* y) const {
    double sum = 0;
    check(rocblas_ddot(handle_, rows * kSide, x, 1, y, 1, &sum));
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
  }

  void add(double* y, double factor, const double* x) const {
    check(rocblas_daxpy(handle_, rows * kSide, &factor, x, 1, y, 1));
  }

  void scale(double* x, double factor) const { check(rocblas_dscal(handle_, rows * kSide, &factor, x, 1)); }

  int rank = 0, ranks = 0, first_row = 0, rows = 0;

 private:
  rocblas_handle handle_ = nullptr;
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const Strip strip;
  double *exact = strip.zeros(), *u = strip.zeros(), *residual = strip.zeros();
  double *direction = strip.zeros(), *image = strip.zeros();
  fill<<<strip.rows, kSide>>>(exact, strip.first_row);
  strip.apply(residual, exact);
  strip.add(direction, 1, residual);

  double square = strip.dot(residual, residual);
  int steps = 0;
  for (const double enough = 1e-24 * square; square > enough && steps < kMostSteps; ++steps) {
    strip.apply(image, direction);
    const double length = square / strip.dot(direction, image), before = square;
    strip.add(u, length, direction);
    strip.add(residual, -length, image);
    square = strip.dot(residual, residual);
    strip.scale(direction, square / before);
    strip.add(direction, 1, residual);
  }

  strip.add(u, -1, exact);
  const double error = std::sqrt(strip.dot(u, u) / strip.dot(exact, exact));
  if (strip.rank == 0) std::printf("%d ranks, %d steps, relative error %.1e\n", strip.ranks, steps, error);
  MPI_Finalize();
  return error < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
