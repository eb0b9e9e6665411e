// Makes the meaning of an instruction out of a formula for one lane.
//
// The types come from the mnemonic: R is the first that it names, and S the last, as in v_cvt_R_S. Each source has the
// type S, unless a signature gives a letter for each:
//
//   R, S   that type                     D   the old result, of type R
//   w      an unsigned word              n   a signed count: 16 bits if S has that many, and else 32
//   k      16 bits, extended to S        m   the lane's bit of a mask, or scc in a scalar instruction
//
// The formula's value is converted to R, unless it is a truth value or a vector. A packed instruction uses the formula
// for each half.
#pragma once

#include "compiler/gcn/meanings.hpp"
#include "compiler/gcn/terms.hpp"

namespace rukh::compiler::gcn {

enum Traits : unsigned {
  kExact = 1,             ///< Integers of up to 32 bits are computed in 64, so that `clamp` can saturate them.
  kCarries = 2 | kExact,  ///< The flag says whether the result did not fit.
  kTestsZero = 4,         ///< The flag says whether the result is not zero.
  kMixed = 8,             ///< Each source is a float or a half.
};

Meaning::Emit formula(Term (*function)(Term), StringRef signature = "S", unsigned traits = 0);
Meaning::Emit formula(Term (*function)(Term, Term), StringRef signature = "SS", unsigned traits = 0);
Meaning::Emit formula(Term (*function)(Term, Term, Term), StringRef signature = "SSS", unsigned traits = 0);

/// Applies the modifiers that a float result may have.
Term finish_real(Term result);

}  // namespace rukh::compiler::gcn
