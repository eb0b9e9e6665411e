/* The release of hipSOLVER whose interface this is. */
#ifndef HIPSOLVER_VERSION_H
#define HIPSOLVER_VERSION_H

#define hipsolverVersionMajor 3
#define hipsolverVersionMinor 2
#define hipsolverVersionPatch 0
#define hipsolverVersionTweak rukh

#endif
