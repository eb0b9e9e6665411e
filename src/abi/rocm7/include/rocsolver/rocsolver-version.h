/* The release of rocSOLVER whose interface this is. */
#ifndef ROCSOLVER_VERSION_H
#define ROCSOLVER_VERSION_H

#define ROCSOLVER_VERSION_MAJOR 3
#define ROCSOLVER_VERSION_MINOR 32
#define ROCSOLVER_VERSION_PATCH 0
#define ROCSOLVER_VERSION_TWEAK rukh

#endif
