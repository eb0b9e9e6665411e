// The names of cases.
#pragma once

#include "dense/problem.hpp"

namespace rukh::bench {

/// Reads a name such as "dgemm NT 100x200x300 x 4": a routine, its options, its sizes, and the size of the batch.
///
/// Options that are left out take their defaults, and as in LAPACK a word may stand for its initial. The last size
/// stands for those that are left out, and 2^k is a size too. A batch may follow a star in place of the x.
std::optional<Case> parse_case(const std::string& name, bool gpu);

/// The name of a case like this one, but several times quicker: numbers over 1000 are halved, and 2^k is quartered.
std::string shrunk(const std::string& name);

/// How a routine's name starts, as in "d" or "fp16 ".
std::string type_prefix(Type type);

/// Null if there is none.
const Routine* find_routine(Type type, const std::string& name);

}  // namespace rukh::bench
