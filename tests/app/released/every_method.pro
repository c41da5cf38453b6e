; Calls every method and keyword of the IDL wrapper.
pro every_method, library
  config = ['{"grid": {"length_m": 0.08, "cells": 401}, "duration_s": 4e-9,', $
    '"plasma": {"density_m3": "1.5e19 * (1 + tanh((x - 0.045) / 0.008))"},', $
    '"source": {"type": "cw", "frequency_hz": [22e9, 28e9]}}']
  sim = obj_new('yeecho', config, backend='cpu', precision='double', threads=1, library=library)
  sim->advance, 100, taken=taken
  info = sim->info()
  if taken ne 100 || info.steps ne 100 || info.cells ne 401 || ~info.running then return
  if ~(info.expected_steps gt 100 && info.time lt 0 && info.max_density gt 3e19) then return
  if ~(info.dt gt 0 && info.dt * 299792458d lt info.dx) then return
  sim->get_fields, exyz, bxyz
  if ~array_equal(size(bxyz, /dimensions), [3, 400]) then return
  sim->set_fields, exyz, bxyz
  sim->set_density, sim->read('plasma/density')
  sim->advance
  power = (sim->read('receiver/co_re'))^2 + (sim->read('receiver/co_im'))^2
  obj_destroy, sim
  ; A lossless cutoff reflects everything. The power doubles the 2e-3 allowed in the reflection.
  if (size(power, /dimensions))[1] eq 2 && min(abs(power - 1) lt 4e-3) then print, 'all is well'
end
