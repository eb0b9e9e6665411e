// Moves a trial's arrays to the device and back around a call, compares them, and holds the tests' main.
#include "libs/rocblas/trial.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <utility>

namespace rukh::test {
namespace {

bool digest_requested = false;
std::size_t digest = 0;

struct Bfloat16 {
  explicit Bfloat16(double value) {
    int exponent = 0;
    const double significand = std::frexp(value, &exponent);
    bits =
        std::bit_cast<std::uint32_t>(static_cast<float>(std::ldexp(std::rint(significand * 256), exponent - 8))) >> 16;
  }
  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
  std::uint16_t bits;
};

/// Calls `function` with a value of the type's real part.
template <class Function>
auto with_part(char type, Function function) {
  switch (real_type(type)) {
    case 's': return function(0.0F);
    case 'd': return function(0.0);
    case 'h': return function(_Float16{});
    case 'b': return function(Bfloat16(0));
    case 'y': return function(std::int8_t{});
    case 'i': return function(std::int32_t{});
    default: return function(std::int64_t{});
  }
}

std::size_t element_bytes(char type) {
  return with_part(type, [](auto part) { return sizeof part; }) * (is_complex(type) ? 2 : 1);
}

bool is_integer(char type) { return type == 'y' || type == 'i' || type == 'l'; }

std::string encode(const Array& array) {
  std::string bytes(array.values.size() * element_bytes(array.type), 0);
  with_part(array.type, [&]<class Part>(Part) {
    auto* out = reinterpret_cast<Part*>(bytes.data());
    for (const Z value : array.values) {
      *out++ = static_cast<Part>(value.real());
      if (is_complex(array.type)) *out++ = static_cast<Part>(value.imag());
    }
  });
  return bytes;
}

void decode(const std::string& bytes, Array& array) {
  array.got.resize(array.values.size());
  with_part(array.type, [&]<class Part>(Part) {
    const auto* in = reinterpret_cast<const Part*>(bytes.data());
    for (Z& value : array.got) {
      value = static_cast<double>(*in++);
      if (is_complex(array.type)) value.imag(static_cast<double>(*in++));
    }
  });
}

bool has_nan(Z value) { return std::isnan(value.real()) || std::isnan(value.imag()); }
double largest_part(Z value) { return std::max(std::abs(value.real()), std::abs(value.imag())); }

/// An array where the library expects it, for the time of a call.
class Placed {
 public:
  explicit Placed(Array& array) : array_(&array), bytes_(encode(array)), pointers_(array.count) {
    if (!array.on_host) {
      memory_ = device_memory(bytes_.size());
      EXPECT_EQ(hipMemcpy(memory_.get(), bytes_.data(), bytes_.size(), hipMemcpyHostToDevice), hipSuccess);
    }
  }

  const Array* array() const { return array_; }
  char* data() { return memory_ ? static_cast<char*>(memory_.get()) : bytes_.data(); }

  void* pointer_array() {
    if (pointer_memory_) return pointer_memory_.get();
    for (Index b = 0; b < array_->count; ++b) pointers_[b] = data() + b * array_->stride * element_bytes(array_->type);
    if (array_->on_host) return pointers_.data();
    const std::size_t bytes = pointers_.size() * sizeof(void*);
    pointer_memory_ = device_memory(bytes + 1);
    EXPECT_EQ(hipMemcpy(pointer_memory_.get(), pointers_.data(), bytes, hipMemcpyHostToDevice), hipSuccess);
    return pointer_memory_.get();
  }

  void read_back() {
    if (memory_) ASSERT_EQ(hipMemcpy(bytes_.data(), memory_.get(), bytes_.size(), hipMemcpyDeviceToHost), hipSuccess);
    decode(bytes_, *array_);
    if (!digest_requested) return;
    // Which of two NaNs an instruction passes on is no part of the promise.
    const auto bits = [](double x) { return std::isnan(x) ? 1 : std::rotl(std::bit_cast<std::size_t>(x), 12); };
    for (const Z value : array_->got) digest = (digest * 31 + bits(value.real())) * 31 + bits(value.imag());
  }

 private:
  Array* array_;
  std::string bytes_;
  std::vector<void*> pointers_;
  std::shared_ptr<void> memory_, pointer_memory_;
};

// Nearly every parameter here is an integer or a pointer, and the x86-64 calling convention gives each a whole
// word and lets the caller pass too many. Real numbers have registers of their own. The typed prototypes have tests of
// their own.
template <std::size_t... kIndex>
rocblas_status call_with_words(void* function, std::vector<Index> words, std::vector<double> reals,
                               std::index_sequence<kIndex...>) {
  words.resize(sizeof...(kIndex)), reals.resize(3);
  return reinterpret_cast<rocblas_status (*)(double, double, double, decltype(kIndex)...)>(function)(
      reals[0], reals[1], reals[2], words[kIndex]...);
}

rocblas_handle shared_handle() {
  static const OwnHandle* const handle = new OwnHandle;
  return *handle;
}

class DigestPrinter : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    if (digest != 0) std::printf("digest %s.%s %zx\n", test.test_suite_name(), test.name(), std::exchange(digest, 0));
  }
};

}  // namespace

double epsilon(char type) {
  switch (real_type(type)) {
    case 's': return 0x1p-23;
    case 'd': return 0x1p-52;
    case 'h': return 0x1p-10;
    case 'b': return 0x1p-7;
    default: return 0;
  }
}

rocblas_datatype datatype(char type) {
  constexpr std::array kTypes = {rocblas_datatype_f32_r, rocblas_datatype_f64_r, rocblas_datatype_f32_c,
                                 rocblas_datatype_f64_c, rocblas_datatype_f16_r, rocblas_datatype_bf16_r,
                                 rocblas_datatype_i8_r,  rocblas_datatype_i32_r};
  return kTypes.at(std::string_view("sdczhbyi").find(type));
}

Z rounded(char type, Z value) {
  return with_part(type, [&]<class Part>(Part) {
    const auto round = [](double part) { return static_cast<double>(static_cast<Part>(part)); };
    return Z(round(value.real()), is_complex(type) ? round(value.imag()) : 0);
  });
}

std::shared_ptr<void> device_memory(std::size_t bytes) {
  void* memory = nullptr;
  if (hipMalloc(&memory, bytes) != hipSuccess) throw std::runtime_error("hipMalloc failed");
  return {memory, [](void* allocation) { EXPECT_EQ(hipFree(allocation), hipSuccess); }};
}

Array& Array::transform(const std::function<Z(Index, Index, Z)>& function) {
  for (Index b = 0; b < count; ++b) {
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i) at(b, i, j) = rounded(type, function(i, j, at(b, i, j)));
    }
  }
  return *this;
}

Array& Array::fill(Z value) {
  return transform([&](Index, Index, Z) { return value; });
}

Array& Array::keep(rocblas_fill uplo, rocblas_diagonal diag) {
  return transform([&](Index i, Index j, Z value) {
    return (i == j ? diag == rocblas_diagonal_non_unit : (i > j) == (uplo == kLower)) ? value : kNan;
  });
}

Argument Argument::null(Array& operand) {
  Argument argument(operand);
  argument.is_null = true;
  return argument;
}

Argument Argument::real(char type, double value) {
  Argument argument(real_type(type) == 's' ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                           : std::bit_cast<Index>(value));
  argument.is_real = true;
  return argument;
}

Trial::Trial(char precision, int trial_number)
    : type(precision),
      number(trial_number),
      form(static_cast<Form>(number % 3)),
      wide(number / 3 % 2 != 0),
      device_mode(number % 2 != number / 6 % 2),
      count(form == Form::plain ? 1 : 2 + number / 12 % 2),
      handle(shared_handle()),
      random_(std::hash<std::string>()(testing::UnitTest::GetInstance()->current_test_info()->name()) + number * 256 +
              type) {}

bool Trial::digest_only() { return digest_requested; }

void Trial::set_count(Index problems) {
  count = problems;
  if (count != 1 && form == Form::plain) form = Form::strided;
}

Index Trial::draw(Index least, Index most) { return least + static_cast<Index>(random_() % (most - least + 1)); }

Index Trial::size(Index most) { return draw(1, std::max<Index>(1, most >> pick({0, 0, 1, 2, 4}))); }

Array& Trial::add(Array::Role role, char element, Index rows, Index cols, Index step) {
  element = element ? element : type;
  const bool padded = role == Array::Role::batch || role == Array::Role::pivots;
  const Index stride = std::max(std::abs(step), rows) * cols + (padded ? draw(0, 2) : 0);
  const Index problems = role == Array::Role::scalar ? 1 : std::max<Index>(count, 0);
  Array& array =
      arrays_.emplace_back(Array{role, element, problems, rows, cols, step, stride, true, false, false, {}, {}});
  array.values.assign(problems * stride + 1, is_integer(element) ? -77 : kNan);
  const double scale = (is_integer(element) ? 127 : 1) * 0x1p-31;
  return array.transform([&](Index, Index, Z) {
    const std::uint64_t bits = random_();
    return Z(static_cast<std::int32_t>(bits) * scale, static_cast<std::int32_t>(bits >> 32) * scale);
  });
}

Array& Trial::matrix(Index rows, Index cols, char element) {
  const Index ld = pick({rows, rows + 1, rows + 3, (rows + 15) / 16 * 16});
  return add(Array::Role::batch, element, rows, cols, std::max<Index>(ld, 1));
}

Array& Trial::matrix(rocblas_operation op, Index rows, Index cols, char element) {
  return op == kNone ? matrix(rows, cols, element) : matrix(cols, rows, element);
}

Array& Trial::dense(Index rows, Index cols, char element) {
  Array& array = add(Array::Role::result, element, rows, cols, rows);  // a role without padding
  array.role = Array::Role::batch;
  return array;
}

Array& Trial::vector(Index n, Index increment, char element) {
  return add(Array::Role::batch, element, 1, n, increment);
}

Array& Trial::packed(Index n, char element) {
  Array& array = vector(n, 1, element);
  array.passes_step = false;
  return array;
}

Array& Trial::any_scalar(char element) {
  Array& array = add(Array::Role::scalar, element, 1, 1, 1);
  array.on_host = !device_mode;
  const Index kind = draw(0, 9);
  return kind < 2 ? array.fill(static_cast<double>(kind)) : array;
}

Array& Trial::scalar(Z value, char element) { return any_scalar(element).fill(value); }

Array& Trial::result(char element) {
  Array& array = add(Array::Role::result, element, 1, 1, 1);
  array.on_host = !device_mode;
  return array;
}

Array& Trial::pivots(Index n) { return add(Array::Role::pivots, index_type(), 1, n, 1); }

Array& Trial::info() { return add(Array::Role::info, index_type(), 1, 1, 1).fill(-1); }

rocblas_status Trial::attempt(std::string_view name, const std::vector<Argument>& arguments) {
  std::string symbol(name);
  std::ranges::replace(symbol, '?', type);
  symbol.insert(symbol.size() - (symbol.ends_with("_ex") ? 3 : 0),
                std::array{"", "_batched", "_strided_batched"}[static_cast<int>(form)]);
  if (wide) symbol += "_64";
  void* function = dlsym(RTLD_DEFAULT, symbol.c_str());
  if (!function) throw std::runtime_error("no function " + symbol);

  std::deque<Placed> placed;
  std::vector<Index> words{reinterpret_cast<Index>(handle)};
  std::vector<double> reals;
  bool count_passed = form == Form::plain;
  last_call_ = symbol + (device_mode ? " in device mode:" : " in host mode:");
  for (const Argument& argument : arguments) {
    Array* array = argument.array;
    if (argument.is_count) {
      if (!std::exchange(count_passed, true)) words.push_back(count);
      continue;
    }
    if (argument.is_real) {
      reals.push_back(std::bit_cast<double>(argument.value));
      continue;
    }
    if (!array) {
      words.push_back(argument.value);
      last_call_ += " " + std::to_string(argument.value);
      continue;
    }
    const auto known = std::ranges::find(placed, array, &Placed::array);
    Placed& place = known != placed.end() ? *known : placed.emplace_back(*array);
    const bool batch = array->role == Array::Role::batch, strided = array->role == Array::Role::strided;
    void* pointer = batch && form == Form::batched ? place.pointer_array() : place.data();
    words.push_back(argument.is_null ? 0 : reinterpret_cast<Index>(pointer));
    if (array->passes_type) words.push_back(datatype(array->type));
    if ((batch || strided) && array->passes_step) words.push_back(array->step);
    if (batch ? form == Form::strided : (strided || array->role == Array::Role::pivots) && form != Form::plain)
      words.push_back(array->stride);
    if (array->role == Array::Role::scalar) last_call_ += " " + testing::PrintToString(array->values[0]);
    if (batch) last_call_ += " [step " + std::to_string(array->step) + "]";
  }
  if (!count_passed) words.push_back(count);
  last_call_ += " x " + std::to_string(count);

  static_cast<void>(
      rocblas_set_pointer_mode(handle, device_mode ? rocblas_pointer_mode_device : rocblas_pointer_mode_host));
  const rocblas_status status = call_with_words(function, words, reals, std::make_index_sequence<32>());
  // Host memory first: nothing has waited for the device yet, so results in it must already be there.
  for (const bool host : {true, false}) {
    for (Placed& place : placed) {
      if (place.array()->on_host == host) place.read_back();
    }
  }
  return status;
}

void Trial::call(std::string_view name, const std::vector<Argument>& arguments) {
  EXPECT_STREQ(rocblas_status_to_string(attempt(name, arguments)), "rocblas_status_success") << last_call_;
}

void Trial::expect(std::initializer_list<Array*> outputs, double roundings, const std::function<void(Index)>& oracle) {
  if (digest_requested) return;
  for (Index b = 0; b < count; ++b) oracle(b);
  for (int position = 0; const Array& array : arrays_) {
    ++position;
    double tolerance = 0;
    if (std::ranges::find(outputs, &array) != outputs.end()) {
      double largest = 1;
      for (const Z value : array.values) largest = std::max(largest, has_nan(value) ? 0 : largest_part(value));
      tolerance = roundings * epsilon(array.type) * largest;
    }
    for (std::size_t e = 0; e < array.got.size(); ++e) {
      const Z got = array.got[e], wanted = array.values[e];
      if (has_nan(got) ? has_nan(wanted)
                       : got == wanted || (!has_nan(wanted) && largest_part(got - wanted) <= tolerance))
        continue;
      FAIL() << last_call_ << "\narray " << position << ", problem " << e / array.stride << ", offset "
             << e % array.stride << ": got " << got << ", wanted " << wanted << " within " << tolerance;
    }
  }
}

void sweep(std::string_view types, int trials, const std::function<void(Trial&)>& body) {
  for (const char type : types) {
    for (int number = 0; number < trials && !testing::Test::HasFailure(); ++number) {
      SCOPED_TRACE(std::string("type ") + type + ", trial " + std::to_string(number));
      Trial trial(type, number);
      body(trial);
    }
  }
}

}  // namespace rukh::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  rukh::test::digest_requested = argc > 1 && std::string_view(argv[1]) == "--digest";
  testing::UnitTest::GetInstance()->listeners().Append(new rukh::test::DigestPrinter);
  return RUN_ALL_TESTS();
}
