/* Attributes of hipBLAS's declarations. */
#ifndef HIPBLAS_EXPORT_H
#define HIPBLAS_EXPORT_H

#define HIPBLAS_EXPORT __attribute__((visibility("default")))
#define HIPBLAS_DEPRECATED_MSG(message)

#ifdef __clang__
#define HIPBLAS_CLANG_STATIC static
#else
#define HIPBLAS_CLANG_STATIC
#endif

#endif
