// hipRTC's compiler and linker.
#include <csignal>

#include "runtime/modules/rtc_program.hpp"

namespace {

TEST(Rtc, TakesMoreOptionsFromTheEnvironment) {
  const Program program("static_assert(ONE + TWO == 3);");
  setenv("HIPRTC_COMPILE_OPTIONS_APPEND", " -DONE=1  -DTWO=2", 1);
  EXPECT_RTC(program.compile({"-Weverything", "-Werror", "-Wno-c++98-compat-pedantic", "-Wno-pre-c++17-compat"}),
             SUCCESS);
  unsetenv("HIPRTC_COMPILE_OPTIONS_APPEND");
}

TEST(Rtc, CompilesWithHeadersOptionsAndNameExpressions) {
  const Program program(
      "\xef\xbb\xbf#include \"../up/one.h\"\r\n"
      "#include <two.h>\n"
      "namespace ns { static __device__ int unused[2] = {7, 8}; }\n"
      "template <int N, class T> __global__ void scale(T* x) {\n"
      "  x[threadIdx.x] = N * x[threadIdx.x] + kOne + kTwo + THREE + __HIPCC_RTC__ + int(__half(warpSize));\n"
      "}\n"
      "static __global__ void clear(int* x) { *x = 0; }  // no newline",
      "scale.cu", {"constexpr int kOne = 1;", "constexpr int kTwo = 2;"}, {"../up/one.h", "two.h"});
  for (const char* expression : {"scale<4 + 6, int>", "&clear", "&ns::unused"}) {
    EXPECT_RTC(hiprtcAddNameExpression(program, expression), SUCCESS);
  }
  const char* name = nullptr;
  EXPECT_RTC(hiprtcGetLoweredName(program, "&clear", &name), ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
  EXPECT_RTC(program.compile({"--gpu-architecture=gfx1100", "-D THREE=3", "-Wall", "-Werror"}), SUCCESS);
  EXPECT_EQ(program.log(), "");
  EXPECT_RTC(hiprtcGetLoweredName(program, "scale<1, int>", &name), ERROR_NAME_EXPRESSION_NOT_VALID);
  EXPECT_STREQ(program.lowered("scale<4 + 6, int>"), "_Z5scaleILi10EiEvPT0_");

  const Module module(program.code().data());
  EXPECT_EQ(module.run(program.lowered("scale<4 + 6, int>"), {1, 2}), (Ints{49, 59}));
  EXPECT_EQ(module.run(program.lowered("&clear"), {5}), Ints{0});
  EXPECT_EQ(read(module.global(program.lowered("&ns::unused"), 2), 2), (Ints{7, 8}));
}

TEST(Rtc, ASourceDefinesWhatRocmLeavesOut) {
  const Program program(R"(
    #include <stdint.h>
    #include <hip/hip_runtime.h>
    #include <cstddef>
    typedef long long int64_t;
    typedef int hipError_t;
    constexpr int INFINITY = 1, INT_MAX = 2, assert = 3, time = 4, stub = kStub;
    struct __hip_bfloat16 { uint16_t bits; };
    __device__ float __bfloat162float(__hip_bfloat16 x) { return __uint_as_float(uint(x.bits) << 16); }
    namespace std {
    template <class T> struct complex { T re, im; };
    template <class T> struct numeric_limits : is_integral<T> {};
    template <> struct is_floating_point<__hip_bfloat16> : true_type {};
    }
    static_assert(std::is_same<uint64_t, __hip_internal::conditional<true, unsigned long long, ulong>::type>::value, "");
    extern "C" __global__ void f(int* x) {
      HIP_DYNAMIC_SHARED(int, unused)
      register int factor = width * Yes;
      *x = factor * __bfloat162float({0x4040}) + std::numeric_limits<int>::value;
    })",
                        nullptr, {"typedef unsigned short uint16_t;", "constexpr int kStub = 0;"},
                        {"stdint.h", "hip/hip_runtime.h"});
  EXPECT_RTC(program.compile({"-Dwidth=5", "-D", "Yes=2", "-std=c++14"}), SUCCESS);
  EXPECT_EQ(program.log(), "");
  EXPECT_EQ(program.value(), 31);
}

TEST(Rtc, ASourceGetsEachPartThatItUses) {
  for (const char* six : {"__half2int_rn(6.0f)", "float(hsqrt(36.0f))", "hip_bfloat16(6.0f)", "hipCabsf({0, 6})",
                          "5 + cooperative_groups::this_thread_block().size()", "2 + sizeof tex1Dfetch<int>(0, 0)",
                          "2 + sizeof decltype(surf1Dwrite(0, 0, 0), 0)(0)", "GLUE(hsq, rt)(36.0f)"}) {
    const std::string glue = std::string(six).starts_with("GLUE") ? "#define GLUE(a, b) a##b\n" : "";
    const std::string source = glue + "extern \"C\" __global__ void f(int* x) { *x = " + six + "; }";
    const Program program(source.c_str());
    EXPECT_RTC(program.compile({"-w"}), SUCCESS);
    ASSERT_EQ(program.log(), "") << six;
    EXPECT_EQ(program.value(), 6) << six;
  }
}

TEST(Rtc, ASourceWithoutHeadersHasNoStandardLibrary) {
  const Program program("__global__ void f(int* x) { *x = std::numeric_limits<int>::max(); }");
  EXPECT_RTC(program.compile(), ERROR_COMPILATION);
  EXPECT_NE(program.log().find("numeric_limits"), std::string::npos) << program.log();
}

TEST(Rtc, ASourceMayIncludeTheStandardLibrary) {
  const Program program(R"(
    #include <hip/hip_fp8.h>
    #include <type_traits>
    static_assert(__hip_internal::is_same<__hip_int64_t, long long>::value && std::is_same_v<int64_t, long>);
    extern "C" __global__ void f(int* x) {
      assert(x != NULL);
      *x = std::numeric_limits<uint8_t>::max() + int(M_PI) + int(__bfloat162float(__hip_bfloat16(2.0f))) + LAST;
    })");
  EXPECT_RTC(program.compile({"-DLAST=std::min(10,20)"}), SUCCESS);
  EXPECT_EQ(program.log(), "");
  EXPECT_EQ(program.value(), 270);
}

TEST(Rtc, TheLogHasOnlyTheSourcesOwnError) {
  for (const char* source :
       {"#include <type_traits>\nint b = missing;", "typedef long long int64_t; int b = missing; // no include"}) {
    const Program program(source);
    EXPECT_RTC(program.compile(), ERROR_COMPILATION);
    const std::string log = program.log();
    EXPECT_EQ(log.find("error: use of undeclared identifier 'missing'"), log.rfind("error: ")) << log;
    EXPECT_EQ(log.find("error: "), log.rfind("error: ")) << log;
  }
}

TEST(Rtc, AnErrorComesBackInTheLog) {
  const Program program("\n__global__ void f(int* x) { *x = VALUE; }", "a \"b\"; $(c).cu");
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_RTC(program.compile(), ERROR_COMPILATION);
  std::signal(SIGCHLD, before);
  EXPECT_TRUE(program.log().starts_with("a \"b\"; $(c).cu:2:34: error: use of undeclared identifier 'VALUE'"))
      << program.log();
  std::size_t size = 0;
  EXPECT_RTC(hiprtcGetCodeSize(program, &size), ERROR_INVALID_PROGRAM);
  EXPECT_RTC(program.compile({"--gpu-architecture=gfx803"}), ERROR_COMPILATION);
  EXPECT_NE(program.log().find("cannot emulate gfx803"), std::string::npos);
}

TEST(Rtc, LinksBitcode) {
  const Program caller(R"(__device__ int twice(int); extern __device__ int offset;
                          extern "C" __global__ void f(int* x) { x[threadIdx.x] = twice(x[threadIdx.x]) + offset; })");
  const Program callee("__device__ int offset = 100; __device__ int twice(int x) { return 2 * x; }");
  std::string errors(200, '\0');
  hiprtcJIT_option options[] = {HIPRTC_JIT_ERROR_LOG_BUFFER, HIPRTC_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {errors.data(), reinterpret_cast<void*>(errors.size())};
  hiprtcLinkState link = nullptr;
  EXPECT_RTC(hiprtcLinkCreate(2, options, values, &link), SUCCESS);
  const auto add = [&](std::string bytes) {
    EXPECT_RTC(hiprtcLinkAddData(link, HIPRTC_JIT_INPUT_LLVM_BITCODE, bytes.data(), bytes.size(), nullptr, 0, nullptr,
                                 nullptr),
               SUCCESS);
  };
  void* code = nullptr;
  std::size_t size = 0;

  EXPECT_RTC(caller.compile({"-fgpu-rdc"}), SUCCESS);
  add(caller.bitcode());
  EXPECT_RTC(hiprtcLinkComplete(link, &code, &size), ERROR_LINKING);
  EXPECT_NE(errors.find("'twice(int)' is used in device code but not defined"), std::string::npos) << errors;

  EXPECT_RTC(callee.compile({"-fgpu-rdc"}), SUCCESS);
  add(callee.bitcode());
  EXPECT_RTC(hiprtcLinkComplete(link, &code, &size), SUCCESS);
  EXPECT_EQ(Module(code).run("f", {1, 2, 3}), (Ints{102, 104, 106}));

  add("neither bitcode nor an archive");
  EXPECT_RTC(hiprtcLinkComplete(link, &code, &size), ERROR_LINKING);
  EXPECT_RTC(hiprtcLinkDestroy(link), SUCCESS);
  EXPECT_RTC(hiprtcLinkDestroy(link), ERROR_INVALID_INPUT);
}

TEST(Rtc, TheRuntimeLinksBitcodeAndBindsAModulesTexture) {
  Program program(R"(
    texture<int, 1> squares;
    extern "C" __global__ void f(int* x) { x[threadIdx.x] = tex1Dfetch(squares, x[threadIdx.x]); })");
  EXPECT_RTC(program.compile({"-fgpu-rdc"}), SUCCESS);
  std::string bitcode = program.bitcode();
  hipLinkState_t link = nullptr;
  ASSERT_OK(hipLinkCreate(0, nullptr, nullptr, &link));
  const auto add = [&](hipJitInputType type) {
    return hipLinkAddData(link, type, bitcode.data(), bitcode.size(), nullptr, 0, nullptr, nullptr);
  };
  EXPECT_EQ(add(hipJitInputSpirv), hipErrorNotSupported);
  EXPECT_OK(add(hipJitInputLLVMBitcode));
  void* code = nullptr;
  std::size_t size = 0;
  ASSERT_OK(hipLinkComplete(link, &code, &size));
  const Module module(code);
  EXPECT_OK(hipLinkDestroy(link));

  const Buffer<> squares({0, 1, 4, 9});
  textureReference* reference = nullptr;
  EXPECT_EQ(hipModuleGetTexRef(&reference, module.get(), "f"), hipErrorNotFound);
  ASSERT_OK(hipModuleGetTexRef(&reference, module.get(), "squares"));
  EXPECT_OK(hipTexRefSetFormat(reference, HIP_AD_FORMAT_SIGNED_INT32, 1));
  EXPECT_OK(hipTexRefSetAddress(nullptr, reference, squares.data(), 4 * sizeof(int)));
  EXPECT_EQ(module.run("f", {3, 2, 0}), (Ints{9, 4, 0}));
}

TEST(Rtc, BadArgumentsGetAStatus) {
  hiprtcProgram program = nullptr;
  const char* text = "/absolute.h";
  EXPECT_RTC(hiprtcCreateProgram(nullptr, "x", nullptr, 0, nullptr, nullptr), ERROR_INVALID_PROGRAM);
  EXPECT_RTC(hiprtcCreateProgram(&program, nullptr, nullptr, 0, nullptr, nullptr), ERROR_INVALID_INPUT);
  EXPECT_RTC(hiprtcCreateProgram(&program, "x", nullptr, 1, &text, nullptr), ERROR_INVALID_INPUT);
  EXPECT_RTC(hiprtcCreateProgram(&program, "x", nullptr, 1, &text, &text), ERROR_INVALID_INPUT);
  EXPECT_RTC(hiprtcCreateProgram(&program, "x", nullptr, 0, nullptr, nullptr), SUCCESS);
  EXPECT_RTC(hiprtcCompileProgram(program, 1, nullptr), ERROR_INVALID_INPUT);
  EXPECT_RTC(hiprtcDestroyProgram(&program), SUCCESS);
  EXPECT_RTC(hiprtcCompileProgram(program, 0, nullptr), ERROR_INVALID_PROGRAM);
}

}  // namespace
