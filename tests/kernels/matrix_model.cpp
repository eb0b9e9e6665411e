#include "kernels/matrix_model.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include <random>
#include <sstream>
#include <tuple>
#include <vector>

namespace rukh::test {
namespace {

using Place = MatrixForm::Place;

/// The number at the end of its name.
int bits_of(const std::string& format) { return std::stoi(format.substr(format.find_first_of("123468"))); }
bool is_integer(const std::string& format) { return format[0] == 'i' || format[0] == 'u'; }

double value_of(uint64_t code, const std::string& format, int gpu) {
  const int bits = bits_of(format);
  const bool negative = (code >> (bits - 1)) != 0;
  if (is_integer(format)) return double(code) - (negative && format[0] == 'i' ? std::ldexp(1, bits) : 0);
  if (bits == 64) return std::bit_cast<double>(code);
  if (bits == 32) return std::bit_cast<float>(uint32_t(format == "xf32" ? code >> 13 << 13 : code));
  const int exponent_bits = format == "bf16"                     ? 8
                            : format == "f16" || format == "bf8" ? 5
                            : format == "fp8"                    ? 4
                            : format == "bf6"                    ? 3
                                                                 : 2;
  const int fraction_bits = bits - 1 - exponent_bits, top = (1 << exponent_bits) - 1;
  const int exponent = int(code >> fraction_bits) & top, fraction = int(code) & ((1 << fraction_bits) - 1);
  const bool no_minus_zero = bits == 8 && gpu == 0x942;
  if (no_minus_zero ? code == 0x80 : format == "fp8" && (code & 0x7f) == 0x7f) return NAN;
  if (!no_minus_zero && exponent_bits >= 5 && exponent == top)
    return fraction != 0 ? NAN : negative ? -INFINITY : INFINITY;
  const double size = std::ldexp(fraction + (exponent != 0 ? 1 << fraction_bits : 0),
                                 std::max(exponent, 1) - top / 2 - no_minus_zero - fraction_bits);
  return negative ? -size : size;
}

/// Of a float that the format holds exactly.
uint64_t code_of(double value, const std::string& format, int gpu) {
  const int bits = bits_of(format);
  if (is_integer(format)) return uint64_t(int64_t(value)) & ((uint64_t{1} << bits) - 1);
  if (bits == 64) return std::bit_cast<uint64_t>(value);
  if (bits == 32 || format == "bf16") return std::bit_cast<uint32_t>(float(value)) >> (32 - bits);
  if (format == "f16") return std::bit_cast<uint16_t>(_Float16(value));
  uint64_t code = 0;
  while (value_of(code, format, gpu) != value) ++code;
  return code;
}

double rounded(double value, const std::string& format) {
  if (format == "f16") return double(_Float16(value));
  if (format != "bf16" || !std::isfinite(value)) return format == "f64" ? value : float(value);
  int exponent = 0;
  std::frexp(value, &exponent);
  const double unit = std::ldexp(1, std::max(exponent, -125) - 8);
  return std::nearbyint(value / unit) * unit;
}

template <class Registers>
auto& word_of(Registers& registers, char matrix, int lane, int word) {
  if (matrix == 'K') return registers.index[lane];
  return matrix == 'A' ? registers.a[lane][word] : matrix == 'B' ? registers.b[lane][word] : registers.c[word][lane];
}

uint64_t read(const MatrixRegisters& registers, char matrix, Place place, int bits) {
  uint64_t code = 0;
  for (int i = 0, bit = place.bit; i < bits; ++i, ++bit)
    code |= uint64_t(word_of(registers, matrix, place.lane, bit / 32) >> bit % 32 & 1) << i;
  return code;
}

void write(MatrixRegisters& registers, char matrix, Place place, int bits, uint64_t code) {
  for (int i = 0, bit = place.bit; i < bits; ++i, ++bit) {
    unsigned& word = word_of(registers, matrix, place.lane, bit / 32);
    word = (word & ~(1U << bit % 32)) | unsigned(code >> i & 1) << bit % 32;
  }
}

Place cdna_factor_place(const MatrixForm& form, int bits, int block, int line, int k, int depth) {
  const int groups = 64 / (form.side * form.blocks);
  const int run = depth / groups * bits == 256 ? depth / groups / 2 : depth / groups;
  return {line + form.side * (block + form.blocks * (k / run % groups)), bits * (k % run + k / (run * groups) * run)};
}

/// Each group of 16 lanes in turn holds `run` neighbouring k's.
Place rdna4_factor_place(const MatrixForm& form, int bits, bool halved, int line, int k) {
  const int run = std::min(form.depth / 2, (form.sparse ? 128 : 64) / bits);
  int group = k / run % 2, item = k % run + k / (2 * run) * run;
  // A wave of 64 moves the upper half of the registers to its upper lanes, unless there is only one.
  const int kept = form.depth / 4;
  if (form.wave == 64 && kept * bits / (halved ? 2 : 1) >= 32) {
    group += item / kept * 2;
    item %= kept;
  }
  return {line + 16 * group, item * bits / (halved ? 2 : 1)};
}

int lane_by_blgp(int lane, int blgp) {
  if (blgp == 3) return (lane + 16) % 64;
  return blgp == 0 ? lane : blgp < 3 ? lane % 32 + 32 * (blgp - 1) : lane % 16 + 16 * (blgp - 4);
}

double factor_at(const MatrixForm& form, const MatrixRegisters& registers, char matrix, int block, int line, int k,
                 int item = 0) {
  const std::string& format = matrix == 'A' ? form.a : form.b;
  const bool broadcasts = !form.sparse && !form.scaled && form.sum != "f64";
  if (matrix == 'A' && broadcasts) block = (block >> form.cbsz << form.cbsz) + form.abid;
  Place place = form.factor_place(matrix, block, line, k);
  if (matrix == 'B' && broadcasts) place.lane = lane_by_blgp(place.lane, form.blgp);
  place.bit += item * bits_of(format);
  const double value = value_of(read(registers, matrix, place, bits_of(format)), format, form.gpu);
  if (form.sum == "f64" && (form.blgp >> (matrix - 'A') & 1) != 0) return -value;
  if (!form.scaled || form.unscaled) return value;
  const unsigned scales = (matrix == 'A' ? registers.scale_a : registers.scale_b)[line + k / 32 * form.side];
  const int scale = int(scales >> 8 * form.scale_bytes[matrix - 'A'] & 255);
  return scale == 255 ? NAN : std::ldexp(value, scale - 127);
}

double expected_sum(const MatrixForm& form, const MatrixRegisters& registers, int block, int row, int column) {
  double sum =
      value_of(read(registers, 'C', form.sum_place(block, row, column), bits_of(form.sum)), form.sum, form.gpu);
  if (form.sum == "f64" && (form.blgp & 4) != 0) sum = -sum;
  for (int k = 0; k < form.depth; k += form.sparse ? 4 : 1) {
    for (int item = 0; item < (form.sparse ? 2 : 1); ++item) {
      const int position = form.sparse ? int(read(registers, 'K', form.index_place(row, k), 4) >> 2 * item & 3) : 0;
      sum += factor_at(form, registers, 'A', block, row, k, item) *
             factor_at(form, registers, 'B', block, column, k + position);
    }
  }
  if (form.sum != "i32") return rounded(sum, form.sum);
  return form.clamps ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : int32_t(int64_t(sum));
}

template <class Visit>
void for_each_item(const MatrixForm& form, int length, Visit visit) {
  for (int i = 0; i < form.blocks * form.side * length; ++i)
    visit(i / length / form.side, i / length % form.side, i % length);
}

}  // namespace

MatrixForm::MatrixForm(int gpu, int wave, const std::string& builtin, const std::string& arguments)
    : gpu(gpu), wave(wave), sparse(builtin[0] == 's'), scaled(builtin.starts_with("mfma_scale")) {
  std::string words = builtin.substr(builtin.find('_', scaled ? 5 : 0));
  std::ranges::replace(words, '_', ' ');
  char times = 0;
  std::istringstream(words) >> sum >> side >> times >> side >> times >> depth >> a >> b;
  if (b != "fp8" && b != "bf8") b = a;

  std::vector<int> constants;
  std::istringstream list(arguments);
  for (std::string word; std::getline(list >> std::ws, word, ',');) {
    if (std::isdigit(word[0]) != 0) constants.push_back(std::stoi(word));
  }
  unscaled = constants.size() == 6;  // both scales are zeros
  constants.resize(6);
  if (scaled) {
    const char* const formats[] = {"fp8", "bf8", "fp6", "bf6", "fp4"};
    a = formats[constants[0]];
    b = formats[constants[1]];
    std::copy_n(&constants[2], 2, scale_bytes);
  } else if (gpu < 0x1000) {
    std::tie(cbsz, abid, blgp) = std::tie(constants[0], constants[1], constants[2]);
    // The lanes share out one column of each block's A, or more than one.
    const int in_lane = a == "f32" || a == "f64" ? 1 : a == "xf32" || (a == "bf16" && !builtin.ends_with("1k")) ? 2 : 4;
    if (depth <= in_lane || side == 4) blocks = 64 * in_lane / (side * depth);
  } else if (a.starts_with("iu")) {
    b = (constants[1] != 0 ? "i" : "u") + a.substr(2);
    a = (constants[0] != 0 ? "i" : "u") + a.substr(2);
    clamps = constants[2] != 0;
  } else {
    high_half = constants[0];
  }
}

Place MatrixForm::factor_place(char matrix, int block, int line, int k) const {
  const int bits = bits_of(matrix == 'A' ? a : b);
  const bool halved = sparse && matrix == 'A';
  if (gpu >= 0x1200) return rdna4_factor_place(*this, bits, halved, line, k);
  if (gpu >= 0x1100) return {line, k * bits};
  return cdna_factor_place(*this, bits, block, line, halved ? k / 2 : k, halved ? depth / 2 : depth);
}

Place MatrixForm::sum_place(int block, int row, int column) const {
  const int bits = bits_of(sum);
  if (gpu >= 0x1200 && wave == 32) return {column + row / 8 * 16, row % 8 * bits};
  if (gpu >= 0x1200) return {column + row / 8 * 16 + row / 4 % 2 * 32, row % 4 * bits};
  if (gpu >= 0x1100) return {(row * 16 + column) % wave, row * 16 / wave * 32 + 16 * high_half};
  if (sum == "f64") return {column + 4 * block + row % 4 * 16, row / 4 * 64};
  const int quad = (block * side + row) / 4, groups = 64 / side;
  return {column + quad % groups * side, (quad / groups * 4 + row % 4) * 32};
}

Place MatrixForm::index_place(int row, int k) const {
  const Place item = factor_place('A', 0, row, k);
  const int set_bits = side * depth / 64;
  return {item.lane, item.bit / bits_of(a) * 2 + (cbsz == 0 ? abid * set_bits % 32 : 0)};
}

MatrixRegisters draw_registers(const MatrixForm& form, int round) {
  std::mt19937_64 random(round + 1);
  auto words = std::array<unsigned, sizeof(MatrixRegisters) / sizeof(unsigned)>();
  std::ranges::generate(words, [&] { return unsigned(random()); });
  auto registers = std::bit_cast<MatrixRegisters>(words);
  const auto small = [&](const std::string& format) {
    return is_integer(format) ? random() : code_of(int(random() % 9) * 0.5 - 2, format, form.gpu);
  };
  const auto any = [&](const std::string& format) {
    const bool special = round == 2 && random() % form.depth == 0;
    const int bits = bits_of(format);
    uint64_t code = 0;
    for (int tries = 0; tries == 0 || (tries < 1000 && std::isfinite(value_of(code, format, form.gpu)) == special);
         ++tries)
      code = random() >> (64 - bits);
    return code;
  };
  const auto put = [&](char matrix, Place place, int bits, uint64_t code) {
    // RDNA 3 wants a copy in each 16 lanes.
    for (; place.lane < form.wave; place.lane += form.gpu >> 8 == 0x11 ? 16 : 64)
      write(registers, matrix, place, bits, code);
  };
  for_each_item(form, form.depth, [&](int block, int line, int k) {
    const uint64_t b = round == 0 ? small(form.b) : code_of(k == line * 7 % form.depth, form.b, form.gpu);
    put('B', form.factor_place('B', block, line, k), bits_of(form.b), b);
    if (form.sparse && k % 4 >= 2) return;
    Place place = form.factor_place('A', block, line, form.sparse ? k / 4 * 4 : k);
    if (form.sparse) place.bit += k % 4 * bits_of(form.a);
    put('A', place, bits_of(form.a), round == 0 ? small(form.a) : any(form.a));
    const int increasing[] = {4, 8, 12, 9, 13, 14};
    if (form.sparse) put('K', form.index_place(line, k / 4 * 4), 4, increasing[random() % 6]);
  });
  for_each_item(form, form.side, [&](int block, int row, int column) {
    const uint64_t near_limit = 0x80000000 + random() % 200 - 100;
    write(registers, 'C', form.sum_place(block, row, column), bits_of(form.sum),
          round == 0          ? small(form.sum)
          : form.sum == "i32" ? near_limit
                              : 0);
  });
  for (int lane = 0; lane < 64; ++lane) {
    // In round 1, the scales of A would overflow a float but for those of B.
    registers.scale_a[lane] = (registers.scale_a[lane] & 0x03030303) + 0x01010101U * (round == 1 ? 251 : 126);
    registers.scale_b[lane] = (registers.scale_b[lane] & 0x03030303) + 0x01010101U * (round == 1 ? 0 : 126);
  }
  if (round == 2) registers.scale_b[37] = ~0U;
  return registers;
}

std::string first_difference(const MatrixForm& form, const MatrixRegisters& before, const MatrixRegisters& after) {
  std::ostringstream difference;
  for_each_item(form, form.side, [&](int block, int row, int column) {
    const Place place = form.sum_place(block, row, column), other_half{place.lane, place.bit ^ 16};
    const double wanted = expected_sum(form, before, block, row, column);
    const double got = value_of(read(after, 'C', place, bits_of(form.sum)), form.sum, form.gpu);
    const bool spoiled = form.gpu >> 8 == 0x11 && bits_of(form.sum) == 16 &&
                         read(before, 'C', other_half, 16) != read(after, 'C', other_half, 16);
    if (difference.tellp() == 0 && (spoiled || (got != wanted && !(std::isnan(got) && std::isnan(wanted)))))
      difference << "D[" << block << "][" << row << "][" << column << "] is " << got << ", not " << wanted;
  });
  return difference.str();
}

}  // namespace rukh::test
