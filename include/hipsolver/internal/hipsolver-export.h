/* The attribute of hipSOLVER's declarations. */
#ifndef HIPSOLVER_EXPORT_H
#define HIPSOLVER_EXPORT_H

#define HIPSOLVER_EXPORT __attribute__((visibility("default")))

#endif
