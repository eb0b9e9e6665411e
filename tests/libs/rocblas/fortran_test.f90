! Calls rocBLAS through its Fortran module, with each kind of parameter that the module declares.
program fortran_test
  use rocblas
  implicit none
  interface
    integer(c_int) function hipMalloc(memory, bytes) bind(c, name='hipMalloc')
      import
      type(c_ptr) :: memory
      integer(c_size_t), value :: bytes
    end function
  end interface
  integer(c_int64_t), parameter :: two = 2, four = 4
  type(c_ptr), target :: handle
  type(c_ptr) :: device_a, device_c
  real(c_double), target :: a(2, 2), c(2, 2), alpha = 2, beta = 0, norms(2)
  integer(c_int) :: mode

  a = reshape([1, 2, 3, 4], [2, 2])
  if (hipMalloc(device_a, 32_c_size_t) + hipMalloc(device_c, 32_c_size_t) /= 0) error stop 'hipMalloc'
  call check(rocblas_create_handle(c_loc(handle)))
  call check(rocblas_get_pointer_mode(handle, mode))
  if (mode /= rocblas_pointer_mode_host) error stop 'pointer mode'
  call check(rocblas_set_matrix(2, 2, 8, c_loc(a), 2, device_a, 2))
  call check(rocblas_dgemm(handle, rocblas_operation_transpose, rocblas_operation_none, 2, 2, 2, c_loc(alpha), &
                           device_a, 2, device_a, 2, c_loc(beta), device_c, 2))
  call check(rocblas_get_vector_64(four, 8_c_int64_t, device_c, 1_c_int64_t, c_loc(c), 1_c_int64_t))
  if (.not. all(abs(c - 2 * matmul(transpose(a), a)) < 1e-12)) error stop 'dgemm'
  call check(rocblas_nrm2_strided_batched_ex_64(handle, two, device_a, rocblas_datatype_f64_r, 1_c_int64_t, two, two, &
                                                c_loc(norms), rocblas_datatype_f64_r, rocblas_datatype_f64_r))
  if (.not. all(abs(norms - norm2(a, 1)) < 1e-12)) error stop 'nrm2'
  call check(rocblas_destroy_handle(handle))

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= rocblas_status_success) error stop 'rocBLAS refused a call'
  end subroutine
end program
