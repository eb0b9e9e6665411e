/* The library's version, its log, and the state of a sparse refactorisation. */
#ifndef ROCSOLVER_AUXILIARY_H
#define ROCSOLVER_AUXILIARY_H

#include <rocblas/rocblas.h>
#include <rocsolver/rocsolver-export.h>
#include <rocsolver/rocsolver-extra-types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The size counts the terminating null. */
ROCSOLVER_EXPORT rocblas_status rocsolver_get_version_string_size(size_t* size);
ROCSOLVER_EXPORT rocblas_status rocsolver_get_version_string(char* buffer, size_t size);

/** Opens the log, as ROCSOLVER_LAYER and the ROCSOLVER_LOG_*PATH variables say. The other functions need it open. */
ROCSOLVER_EXPORT rocblas_status rocsolver_log_begin(void);
/** Writes the profile, and closes the log. */
ROCSOLVER_EXPORT rocblas_status rocsolver_log_end(void);
/** A mask of rocblas_layer_mode: the trace, the command lines and the profile. */
ROCSOLVER_EXPORT rocblas_status rocsolver_log_set_layer_mode(rocblas_layer_mode_flags layer_mode);
ROCSOLVER_EXPORT rocblas_status rocsolver_log_set_max_levels(rocblas_int max_levels);
/** Turns every layer off. */
ROCSOLVER_EXPORT rocblas_status rocsolver_log_restore_defaults(void);
ROCSOLVER_EXPORT rocblas_status rocsolver_log_write_profile(void);
/** Writes the profile, and starts a new one. */
ROCSOLVER_EXPORT rocblas_status rocsolver_log_flush_profile(void);

/** These return rocblas_status_not_implemented. */
ROCSOLVER_EXPORT rocblas_status rocsolver_create_rfinfo(rocsolver_rfinfo* rfinfo, rocblas_handle handle);
ROCSOLVER_EXPORT rocblas_status rocsolver_destroy_rfinfo(rocsolver_rfinfo rfinfo);
ROCSOLVER_EXPORT rocblas_status rocsolver_set_rfinfo_mode(rocsolver_rfinfo rfinfo, rocsolver_rfinfo_mode mode);
ROCSOLVER_EXPORT rocblas_status rocsolver_get_rfinfo_mode(rocsolver_rfinfo rfinfo, rocsolver_rfinfo_mode* mode);

#ifdef __cplusplus
}
#endif
#endif
