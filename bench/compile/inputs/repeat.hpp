// REPEAT(X) writes X(n) for KERNEL_LENGTH different numbers n. KERNEL_LENGTH is 50 or 500.
#pragma once

#define FIVE(X, p) X(p##1) X(p##3) X(p##5) X(p##6) X(p##8)
#define TWENTY_FIVE(X, p) FIVE(X, p##0) FIVE(X, p##2) FIVE(X, p##4) FIVE(X, p##7) FIVE(X, p##9)
#define FIFTY(X, p) TWENTY_FIVE(X, p##0) TWENTY_FIVE(X, p##1)
#define FIVE_FIFTIES(X, p) FIFTY(X, p##0) FIFTY(X, p##1) FIFTY(X, p##2) FIFTY(X, p##3) FIFTY(X, p##4)

#if KERNEL_LENGTH == 50
#define REPEAT(X) FIFTY(X, 10)
#else
#define REPEAT(X) FIVE_FIFTIES(X, 1) FIVE_FIFTIES(X, 2)
#endif
