/* Attributes of rocBLAS's declarations. */
#ifndef ROCBLAS_EXPORT_H
#define ROCBLAS_EXPORT_H

#define ROCBLAS_EXPORT __attribute__((visibility("default")))
#define ROCBLAS_DEPRECATED_MSG(message) __attribute__((deprecated(#message)))

#endif
