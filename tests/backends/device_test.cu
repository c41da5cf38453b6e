// The common mistakes that make a CUDA program return zeros without an error, made on purpose.

#include <gtest/gtest.h>

#include <complex>
#include <numeric>
#include <vector>

#include "solver/gpu/launch.cuh"

namespace yeecho::gpu {
namespace {

struct Fill {
  DeviceSpan<double> values;
  std::size_t count;
  double first;
};

__global__ void count_up(Fill fill) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < fill.count) fill.values[i] = fill.first + static_cast<double>(i);
}

struct WithPointer {
  int count;
  double* values;
};
struct WithBuriedPointer {
  Fill fill;
  WithPointer more[2];
  int after;
};
struct WithVector {
  std::vector<double> values;
};

TEST(KernelArguments, CannotHoldHostPointers) {
  EXPECT_TRUE(DeviceSafe<Fill>);
  EXPECT_FALSE(DeviceSafe<double*>);
  EXPECT_FALSE(DeviceSafe<std::span<double>>);
  EXPECT_FALSE(DeviceSafe<WithPointer>);
  EXPECT_FALSE(DeviceSafe<WithBuriedPointer>);
  EXPECT_FALSE(DeviceSafe<WithVector>);
  EXPECT_FALSE((std::is_constructible_v<DeviceSpan<double>, double*, std::size_t>));
}

template <class Device, class Host>
concept Downloads =
    requires(const DeviceArray<Device>& array, Host& host) { array.download(host); };

TEST(Copies, CannotGoBackwardOrChangeType) {
  EXPECT_TRUE((Downloads<double, std::vector<double>>));
  EXPECT_FALSE((Downloads<double, const std::vector<double>>));
  EXPECT_FALSE((Downloads<double, DeviceArray<double>>));
  EXPECT_FALSE((Downloads<double, std::vector<float>>));
  EXPECT_FALSE((Downloads<double, std::vector<std::complex<double>>>));
}

TEST(Messages, NameTheCauseAndTheWayOut) {
  const Card card{"Tesla T4", 75};
  const auto says = [&](cudaError_t error, const char* part) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, part, explain(error, card));
  };
  for (const cudaError_t error :
       {cudaErrorInvalidDeviceFunction, cudaErrorNoKernelImageForDevice}) {
    says(error, "no code for Tesla T4; build again with -DCMAKE_CUDA_ARCHITECTURES=75");
  }
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "V100 is older than",
                      explain(cudaErrorNoKernelImageForDevice, {"V100", 70}));
  says(cudaErrorNoDevice, "CUDA_VISIBLE_DEVICES");
  says(cudaErrorInsufficientDriver, "NVIDIA driver");
  says(cudaErrorMemoryAllocation, "Tesla T4 is out of memory");
}

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) GTEST_SKIP() << "there is no GPU";
  }
};

TEST_F(OnDevice, ALaunchCoversEveryItemInDouble) {
  const Device device(0, reinterpret_cast<const void*>(count_up));
  const Stream stream(device);
  for (const std::size_t count : {1, 255, 256, 257, 21203}) {
    DeviceArray<double> values(stream, count);
    values.fill_with_nan();
    launch(count_up, LaunchShape::covering(count), stream, Fill{values.span(), count, 1e12});
    std::vector<double> found(count);
    std::vector<double> expected(count);
    values.download(found);
    std::iota(expected.begin(), expected.end(), 1e12);
    EXPECT_EQ(found, expected);
  }
}

TEST_F(OnDevice, ACopyOfAnotherSizeIsRefused) {
  const Device device(0, reinterpret_cast<const void*>(count_up));
  const Stream stream(device);
  DeviceArray<double> values(stream, 10);
  std::vector<double> three_components(30);
  EXPECT_THROW(values.upload(three_components), std::length_error);
  EXPECT_THROW(values.download(three_components), std::length_error);
}

// These make the runtime report errors, which compute-sanitizer would count as its own findings.
using OnDeviceDeathTest = OnDevice;

TEST_F(OnDeviceDeathTest, AFailedCallThrows) {
  const Device device(0, reinterpret_cast<const void*>(count_up));
  const Stream stream(device);
  EXPECT_THROW(DeviceArray<double>(stream, std::size_t{1} << 42), DeviceError);
  EXPECT_THROW(launch(count_up, {dim3(1), 4096}, stream, Fill{}), DeviceError);
}

TEST_F(OnDeviceDeathTest, AKernelThatIndexesPastItsBufferIsAnError) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // The process cannot use CUDA after this error.
  const auto overrun = [] {
    try {
      const Device device(0, reinterpret_cast<const void*>(count_up));
      const Stream stream(device);
      DeviceArray<double> values(stream, 100);
      launch(count_up, LaunchShape::covering(300), stream, Fill{values.span(), 300, 0});
      std::vector<double> found(100);
      values.download(found);
    } catch (const DeviceError& error) {
      std::fputs(error.what(), stderr);
      std::_Exit(1);
    }
  };
  EXPECT_EXIT(overrun(), testing::ExitedWithCode(1), "while running the kernels");
}

}  // namespace
}  // namespace yeecho::gpu
