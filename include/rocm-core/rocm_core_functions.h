/* librocm-core: which ROCm this is, and where. */
#ifndef ROCM_CORE_FUNCTIONS_H
#define ROCM_CORE_FUNCTIONS_H

#define LIB_API_PUBLIC __attribute__((visibility("default")))

typedef enum { VerSuccess, VerIncorrecPararmeters, VerValuesNotDefined, VerErrorMAX } VerErrors;

typedef enum {
  PathSuccess = 0,
  PathIncorrecPararmeters = -994,
  PathValuesNotDefined = -995,
  PathValuesTooLong = -996,
  PathFailedToGetBase = -997,
  PathLinuxRuntimeErrors = -998,
  PathErrorMAX = -999
} PathErrors_t;

#ifdef __cplusplus
extern "C" {
#endif

LIB_API_PUBLIC VerErrors getROCmVersion(unsigned int* major, unsigned int* minor, unsigned int* patch);
LIB_API_PUBLIC VerErrors printBuildInfo(void);

/** ROCM_PATH, or else the root that the library is in, with a slash at its end. The caller frees it. */
LIB_API_PUBLIC PathErrors_t getROCmInstallPath(char** path, unsigned int* length);

#ifdef __cplusplus
}
#endif
#endif
