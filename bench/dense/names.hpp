// The names of cases.
#pragma once

#include <span>

#include "dense/problem.hpp"

namespace rukh::bench {

/// Reads a name such as "dgemm NT 100x200x300 x 4": a routine, its options, its sizes, and the size of the batch.
///
/// Options that are left out take their defaults, and as in LAPACK a word may stand for its initial. The last size
/// stands for those that are left out, and 2^k is a size too. A batch may follow a star in place of the x. Then may
/// come "pad 3" for longer leading dimensions, "inc 2,-1" for increments, and "scaled" for other scalars than 1 and 0.
std::optional<Case> parse_case(const std::string& name, bool gpu);
std::string name_of(const Case& c);

/// The name of a case like this one, but several times quicker: numbers over 1000 are halved, and 2^k is quartered.
std::string shrunk(const std::string& name);

/// For each of the routine's options, the letters that it may be.
std::vector<std::string> options_of(const Routine& routine);
/// How many increments it takes.
int vectors_of(const Routine& routine);
/// Gives a case the sizes that its routine has, in the order of its name.
void set_sizes(Case& c, std::span<const int> sizes);

}  // namespace rukh::bench
