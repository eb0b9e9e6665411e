/* The release of hipBLAS whose interface this is. */
#ifndef HIPBLAS_VERSION_H
#define HIPBLAS_VERSION_H

#define hipblasVersionMajor 2
#define hipblasVersionMinor 3
#define hipblasVersionPatch 0
#define hipblasVersionTweak rukh
#define hipblaseVersionMinor hipblasVersionMinor

#endif
