/* Attributes of rocSOLVER's declarations. */
#ifndef ROCSOLVER_EXPORT_H
#define ROCSOLVER_EXPORT_H

#define ROCSOLVER_EXPORT __attribute__((visibility("default")))

#endif
