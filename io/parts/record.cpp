#include "io/parts/record.hpp"

#include <zlib.h>

#include <cstring>
#include <stdexcept>
#include <type_traits>

namespace yeecho {
namespace {

// A number is its bytes. A text, a list or a map is its size and then its elements, and a variant
// is its index and then its value.

template <class T>
concept Number = std::is_arithmetic_v<T>;

class Encoder {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  std::string bytes;

 private:
  void put(Number auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); }

  template <class List, class Element = typename List::value_type>
  void put(const List& list) {
    put(std::uint64_t{list.size()});
    if constexpr (Number<Element>) {
      bytes.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(Element));
    } else {
      for (const Element& element : list) put(element);
    }
  }

  template <class... Kinds>
  void put(const std::variant<Kinds...>& value) {
    put(static_cast<std::uint8_t>(value.index()));
    std::visit([this](const auto& held) { this->put(held); }, value);
  }

  void put(const Attributes::value_type& attribute) { (*this)(attribute.first, attribute.second); }

  void put(const Warning& warning) {
    (*this)(std::string(warning.code.name()), warning.key, warning.text);
  }

  void put(const Variable& variable) {
    const auto& [path, axes, units, long_name, coordinates] = variable.label;
    (*this)(path, axes, units, long_name, coordinates, variable.shape, variable.values);
  }
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : left_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

 private:
  void copy(void* to, std::size_t size) {
    if (size > left_.size()) throw std::length_error("an encoded record is cut short");
    if (size != 0) std::memcpy(to, left_.data(), size);
    left_.remove_prefix(size);
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  void get(Number auto& value) { copy(&value, sizeof value); }

  template <class List, class Element = typename List::value_type>
  void get(List& list) {
    list.resize(next<std::uint64_t>());
    if constexpr (Number<Element>) {
      copy(list.data(), list.size() * sizeof(Element));
    } else {
      for (Element& element : list) get(element);
    }
  }

  template <class... Kinds>
  void get(std::variant<Kinds...>& value) {
    const auto index = next<std::uint8_t>();
    std::uint8_t kind = 0;
    ((kind++ == index ? get(value.template emplace<Kinds>()) : void()), ...);
  }

  void get(Attributes& attributes) {
    for (auto count = next<std::uint64_t>(); count > 0; --count)
      get(attributes[next<std::string>()]);
  }

  void get(Warnings& warnings) {
    for (auto count = next<std::uint64_t>(); count > 0; --count) {
      warnings.push_back({WarningCode::find(next<std::string>()).value(), next<std::string>(),
                          next<std::string>()});
    }
  }

  void get(Variable& variable) {
    auto& [path, axes, units, long_name, coordinates] = variable.label;
    (*this)(path, axes, units, long_name, coordinates, variable.shape, variable.values);
  }

  std::string_view left_;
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
