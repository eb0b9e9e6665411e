/* The release of hipSOLVER whose interface this is. */
#ifndef HIPSOLVER_VERSION_H
#define HIPSOLVER_VERSION_H

#define hipsolverVersionMajor 2
#define hipsolverVersionMinor 3
#define hipsolverVersionPatch 0
#define hipsolverVersionTweak rukh

#endif
