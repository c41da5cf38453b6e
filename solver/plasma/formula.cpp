#include "solver/plasma/formula.hpp"

#include <fmt/format.h>
#include <muParserBase.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <deque>
#include <memory>

#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/names.hpp"
#include "solver/plasma/formula_text.hpp"

namespace yeecho {
namespace {

/// ((1 + s z) e^z - e^-z) / (e^z + e^-z), divided through by the larger exponential.
double mtanh(double z, double s) {
  const double small = std::exp(-2 * std::abs(z));
  return (z >= 0 ? 1 + s * z - small : (1 + s * z) * small - 1) / (1 + small);
}

/// The largest value for sign = 1, the smallest for -1. A NaN is passed on, not hidden.
template <int sign>
double extreme(const double* values, int count) {
  double best = values[0];
  for (int i = 1; i < count; ++i) {
    if (sign * values[i] > sign * best || std::isnan(values[i])) best = values[i];
  }
  return best;
}

struct Function {
  std::string_view name;
  double (*of_one)(double) = nullptr;
  double (*of_two)(double, double) = nullptr;
  double (*of_many)(const double*, int) = nullptr;
};

constexpr auto functions = std::to_array<Function>({
    {"exp", [](double v) { return std::exp(v); }},
    {"log", [](double v) { return std::log(v); }},
    {"ln", [](double v) { return std::log(v); }},
    {"log10", [](double v) { return std::log10(v); }},
    {"log2", [](double v) { return std::log2(v); }},
    {"sqrt", [](double v) { return std::sqrt(v); }},
    {"abs", [](double v) { return std::abs(v); }},
    {"sign", [](double v) { return v > 0 ? 1 : (v < 0 ? -1 : v); }},
    {"floor", [](double v) { return std::floor(v); }},
    {"ceil", [](double v) { return std::ceil(v); }},
    {"round", [](double v) { return std::round(v); }},
    {"sin", [](double v) { return std::sin(v); }},
    {"cos", [](double v) { return std::cos(v); }},
    {"tan", [](double v) { return std::tan(v); }},
    {"asin", [](double v) { return std::asin(v); }},
    {"acos", [](double v) { return std::acos(v); }},
    {"atan", [](double v) { return std::atan(v); }},
    {"sinh", [](double v) { return std::sinh(v); }},
    {"cosh", [](double v) { return std::cosh(v); }},
    {"tanh", [](double v) { return std::tanh(v); }},
    {"sech", [](double v) { return 1 / std::cosh(v); }},
    {"asinh", [](double v) { return std::asinh(v); }},
    {"acosh", [](double v) { return std::acosh(v); }},
    {"atanh", [](double v) { return std::atanh(v); }},
    {"erf", [](double v) { return std::erf(v); }},
    {"erfc", [](double v) { return std::erfc(v); }},
    {"pow", nullptr, [](double a, double b) { return std::pow(a, b); }},
    {"atan2", nullptr, [](double a, double b) { return std::atan2(a, b); }},
    {"hypot", nullptr, [](double a, double b) { return std::hypot(a, b); }},
    {"mod", nullptr, [](double a, double b) { return a - b * std::floor(a / b); }},
    {"mtanh", nullptr, mtanh},
    {"min", nullptr, nullptr, extreme<-1>},
    {"max", nullptr, nullptr, extreme<1>},
});

const Function* find_function(std::string_view name) {
  const auto* found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : found;
}

/// muparser with only the names that one formula uses, which makes it quick to set up.
class Parser final : public mu::ParserBase {
 public:
  Parser(const std::string& text, const Parameters& parameters) {
    AddValIdent(read_number);
    Init();
    for (const auto& [name, value] : parameters) DefineConst(name, value);
    if (!parameters.contains("y")) DefineVar("y", &y_);
    if (!parameters.contains("psi_n")) DefineVar("psi_n", &psi_n_);
    for (const auto& [name, called] : scan_names(text)) {
      if (called) define(*find_function(name));
    }
    // Its optimiser multiplies out (a - x) / w, which is then not 0 at x = a.
    EnableOptimizer(false);
    SetExpr(text);
  }

  double at(double x, double t, double y = 0, double psi_n = 0) {
    x_ = x;
    t_ = t;
    y_ = y;
    psi_n_ = psi_n;
    return Eval();
  }

  std::vector<double> at(std::span<const double> x, double t, std::span<const double> y = {},
                         std::span<const double> psi_n = {}) {
    std::vector<double> values(x.size());
    for (std::size_t i = 0; i < x.size(); ++i)
      values[i] = at(x[i], t, y.empty() ? 0 : y[i], psi_n.empty() ? 0 : psi_n[i]);
    return values;
  }

 private:
  static int read_number(const char* text, int* position, double* value) {
    if (*text != '.' && (*text < '0' || *text > '9')) return 0;
    const auto [end, error] = std::from_chars(text, text + std::strlen(text), *value);
    if (error != std::errc()) return 0;
    *position += static_cast<int>(end - text);
    return 1;
  }

  void define(const Function& function) {
    const std::string name(function.name);
    if (function.of_one != nullptr) DefineFun(name, function.of_one);
    if (function.of_two != nullptr) DefineFun(name, function.of_two);
    if (function.of_many != nullptr) DefineFun(name, function.of_many);
  }

  void InitCharSets() override {
    DefineNameChars("0123456789_abcdefghijklmnopqrstuvwxyz");
    DefineOprtChars("+-*^/?<>=!&|");
    DefineInfixOprtChars("+-");
  }
  void InitFun() override {}
  void InitConst() override {
    DefineConst("pi", pi);
    DefineVar("x", &x_);
    DefineVar("t", &t_);
  }
  void InitOprt() override {
    DefineInfixOprt("-", [](double v) { return -v; });
    DefineInfixOprt("+", [](double v) { return v; });
  }

  double x_ = 0;
  double t_ = 0;
  double y_ = 0;
  double psi_n_ = 0;
};

bool are_same(const Parameters& first, const Parameters& second) {
  return std::ranges::equal(first, second, [](const auto& a, const auto& b) {
    return a == b && std::signbit(a.second) == std::signbit(b.second);
  });
}

/// A parser holds state, so each thread has its own. Making one takes as long as a thousand values,
/// so those that were used last are kept.
std::shared_ptr<Parser> parser_for(const std::string& text, const Parameters& parameters) {
  constexpr std::size_t most_kept = 32;
  struct Kept {
    std::string text;
    Parameters parameters;
    std::shared_ptr<Parser> parser;
  };
  thread_local std::deque<Kept> kept;
  for (const Kept& one : kept) {
    if (one.text == text && are_same(one.parameters, parameters)) return one.parser;
  }
  auto parser = std::make_shared<Parser>(text, parameters);
  parser->at(0.0, 0);  // It reads the text only now, and one that it cannot read must not be kept.
  if (kept.size() == most_kept) kept.pop_front();
  return kept.emplace_back(Kept{text, parameters, std::move(parser)}).parser;
}

std::string unknown_function(std::string_view name) {
  std::vector<std::string_view> known(functions.size());
  std::ranges::transform(functions, known.begin(), &Function::name);
  return fmt::format("unknown function {}; {}", in_quotes(name), suggestion(name, known));
}

std::string unknown_name(std::string_view name, const Parameters& parameters,
                         std::vector<std::string_view> known) {
  if (find_function(name) != nullptr) {
    return fmt::format("{0} is a function; write {0}(...)", name);
  }
  if (name == "x") return "this value cannot depend on x";
  if (name == "psi_n" && std::ranges::count(known, "x") > 0)
    return "psi_n is not known here; give plasma.psi_n, as a formula of x and y or as a map";
  if (name == "t") {
    return "this value cannot depend on t; only plasma.displacement_m and a fluctuation of type "
           "\"formula\" can";
  }
  for (const auto& parameter : parameters) known.emplace_back(parameter.first);
  const std::string advice = suggestion(name, known);
  return fmt::format("unknown name {}, which is not in \"parameters\"; {}", in_quotes(name),
                     parameters.empty() && !advice.ends_with('?') ? "add it there" : advice);
}

}  // namespace

Formula::Formula(std::string key, std::string_view text, const Parameters& parameters,
                 Variables allowed, const FluxFunction& psi_n)
    : key_(std::move(key)) {
  text_ = tidy_formula(text);
  refuse_foreign_syntax(key_, text_);

  std::vector<std::string_view> built_in{"pi"};
  if (allowed == Variables::place || allowed == Variables::place_and_t) {
    built_in = {"pi", "x", "y"};
    if (psi_n) built_in.emplace_back("psi_n");
  }
  if (allowed == Variables::t || allowed == Variables::place_and_t) built_in.emplace_back("t");
  for (const auto& [name, called] : scan_names(text_)) {
    if (called) {
      if (find_function(name) == nullptr) throw InputError(key_, unknown_function(name));
    } else if (const auto found = parameters.find(std::string(name)); found != parameters.end()) {
      parameters_.insert(*found);
    } else if (std::ranges::find(built_in, name) != built_in.end()) {
      uses_time_ = uses_time_ || name == "t";
      uses_place_ = uses_place_ || (name != "t" && name != "pi");
      if (name == "psi_n") psi_n_ = psi_n;
    } else {
      throw InputError(key_, unknown_name(name, parameters, built_in));
    }
  }

  try {
    parser_for(text_, parameters_);
  } catch (const mu::ParserError& error) {
    throw InputError(
        key_, fmt::format("cannot read the formula {}: {}", in_quotes(text), error.GetMsg()));
  }
}

std::vector<double> Formula::sample(std::span<const double> x, double t,
                                    std::span<const double> y) const {
  const std::shared_ptr<Parser> parser = parser_for(text_, parameters_);
  if (psi_n_) return parser->at(x, t, y, psi_n_(x, y));
  return parser->at(x, t, y);
}

bool Formula::is_same_as(const Formula& other) const {
  return text_ == other.text_ && are_same(parameters_, other.parameters_) && !psi_n_;
}

double Formula::value(double t) const { return parser_for(text_, parameters_)->at(0.0, t); }

std::vector<std::string> names_in(std::string_view text) {
  const std::string tidy = tidy_formula(text);
  std::vector<std::string> names;
  for (const auto& [name, called] : scan_names(tidy)) {
    if (!called) names.emplace_back(name);
  }
  return names;
}

}  // namespace yeecho
