#pragma once

#include "solver/fdtd/plan/plan.hpp"
#include "solver/interface/solver.hpp"

namespace yeecho::fdtd {

const Solver& solver(Control control = Control::case_alone);

/// For whoever steps one of this solver's plans without its engine.
const Plan& stepped_plan(const CasePlan& plan);

}  // namespace yeecho::fdtd
