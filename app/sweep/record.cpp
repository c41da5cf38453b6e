#include "app/sweep/record.hpp"

#include <zlib.h>

#include <cassert>
#include <cstring>
#include <type_traits>

namespace yeecho {
namespace {

template <class T>
concept Number = std::is_arithmetic_v<T>;

/// A number is its bytes, a list is its length and its items, and a variant is its index and value.
struct Encoder {
  std::string bytes;

  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }
  void put(Number auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); }
  void put(const std::ranges::range auto& list) {
    put(list.size());
    if constexpr (Number<std::ranges::range_value_t<decltype(list)>>) {
      bytes.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof list.front());
    } else {
      for (const auto& item : list) put(item);
    }
  }
  template <class... T>
  void put(const std::variant<T...>& choice) {
    put(choice.index());
    std::visit([this](const auto& value) { this->put(value); }, choice);
  }
  void put(const Attributes::value_type& attribute) { (*this)(attribute.first, attribute.second); }
  void put(const Variable& variable) {
    const auto& [path, axes, units, long_name, coordinates] = variable.label;
    (*this)(path, axes, units, long_name, coordinates, variable.shape, variable.values);
  }
};

struct Decoder {
  std::string_view bytes;

  template <class... T>
  void operator()(T&... values) {
    (take(values), ...);
  }
  void copy_to(void* target, std::size_t size) {
    assert(size <= bytes.size());
    if (size > 0) std::memcpy(target, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  std::size_t count() {
    std::size_t value = 0;
    copy_to(&value, sizeof value);
    return value;
  }
  void take(Number auto& value) { copy_to(&value, sizeof value); }
  void take(std::ranges::range auto& list) {
    list.resize(count());
    if constexpr (Number<std::ranges::range_value_t<decltype(list)>>) {
      copy_to(list.data(), list.size() * sizeof list.front());
    } else {
      for (auto& item : list) take(item);
    }
  }
  template <class... T>
  void take(std::variant<T...>& choice) {
    const std::size_t index = count();
    std::size_t candidate = 0;
    ((candidate++ == index ? take(choice.template emplace<T>()) : void()), ...);
  }
  void take(Attributes& attributes) {
    for (std::size_t left = count(); left > 0; --left) {
      std::string name;
      take(name);
      take(attributes[name]);
    }
  }
  void take(Variable& variable) {
    auto& [path, axes, units, long_name, coordinates] = variable.label;
    (*this)(path, axes, units, long_name, coordinates, variable.shape, variable.values);
  }
};

}  // namespace

std::string encode(const CaseRecord& record) {
  Encoder encoder;
  encoder(record.attributes, record.warnings, record.variables);
  return std::move(encoder.bytes);
}

CaseRecord decode(std::string_view bytes) {
  CaseRecord record;
  Decoder{bytes}(record.attributes, record.warnings, record.variables);
  return record;
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t start) {
  return static_cast<std::uint32_t>(
      crc32_z(start, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace yeecho
