; One yeecho simulation as an IDL object. Errors are IDL errors with the library's message.
; `on_error, 2` makes them stop in the caller, where the user's variables are.
;
;   sim = obj_new('yeecho', config_text, backend='cpu')
;   sim->advance, 1000
;   sim->get_fields, Exyz, Bxyz
;   obj_destroy, sim

; A text as C wants it. The lines of a string array are joined.
function yeecho_text, text
  compile_opt idl2, hidden
  if size(text, /type) ne 7 then message, 'expected a string', /noname
  return, [byte(strjoin(text, string(10b))), 0b]
end

function yeecho_length, array
  compile_opt idl2, hidden
  return, long64(n_elements(array))
end

; An array in [3, n] form, or flat. One that is [n, 3] would be read in the wrong order.
function yeecho_interleaved, array, name
  compile_opt idl2, hidden
  if size(array, /n_dimensions) gt 1 && (size(array, /dimensions))[0] ne 3 then $
    message, name + ': its first dimension must be 3; transpose it', /noname
  return, double(array)
end

pro yeecho::check, status
  compile_opt idl2, hidden
  if status eq 0 then return
  text = bytarr(4096)
  status = call_external(self.library, 'yeecho_idl_last_error', text, yeecho_length(text))
  message, 'yeecho: ' + string(text), /noname
end

; Prints the warnings that have not been printed yet.
pro yeecho::warn
  compile_opt idl2, hidden
  text = bytarr(65536)
  self->check, call_external(self.library, 'yeecho_idl_get_warnings', self.handle, $
    text, yeecho_length(text))
  fresh = strmid(string(text), self.warned)
  self.warned += strlen(fresh)
  if fresh ne '' then message, 'yeecho: warning: ' + fresh, /noname, /informational
end

function yeecho::init, config, backend=backend, precision=precision, threads=threads, $
    library=library
  compile_opt idl2
  on_error, 2
  here = file_dirname((routine_info('yeecho__define', /source)).path)
  self.library = n_elements(library) ? library : here + '/../../../lib/libyeecho.so'
  handle = 0L
  self->check, call_external(self.library, 'yeecho_idl_create', yeecho_text(config), $
    yeecho_text(n_elements(backend) ? backend : 'auto'), $
    yeecho_text(n_elements(precision) ? precision : 'double'), $
    n_elements(threads) ? long(threads) : 0L, handle)
  self.handle = handle
  self->warn
  return, 1
end

pro yeecho::cleanup
  compile_opt idl2
  ; It can fail only if the handle is gone already, and an error here would abort GDL.
  if self.handle ne 0 then status = call_external(self.library, 'yeecho_idl_destroy', self.handle)
end

function yeecho::info
  compile_opt idl2
  on_error, 2
  v = dblarr(8)
  self->check, call_external(self.library, 'yeecho_idl_get_info', self.handle, v, yeecho_length(v))
  return, {cells: long64(v[0]), steps: long64(v[1]), expected_steps: long64(v[2]), $
    running: v[3] ne 0, dx: v[4], dt: v[5], time: v[6], max_density: v[7]}
end

; Takes that many steps, or without a number all that are left. Stops where the run ends.
pro yeecho::advance, steps, taken=taken
  compile_opt idl2
  on_error, 2
  taken = 0LL
  self->check, call_external(self.library, 'yeecho_idl_advance', self.handle, $
    n_params() gt 0 ? long64(steps) : 2LL^62, taken)
  if ~(self->info()).running then self->warn
end

pro yeecho::get_fields, exyz, bxyz
  compile_opt idl2
  on_error, 2
  cells = (self->info()).cells
  exyz = dblarr(3, cells)
  bxyz = dblarr(3, cells - 1)
  self->check, call_external(self.library, 'yeecho_idl_get_fields', self.handle, $
    exyz, yeecho_length(exyz), bxyz, yeecho_length(bxyz))
end

pro yeecho::set_fields, exyz, bxyz
  compile_opt idl2
  on_error, 2
  e = yeecho_interleaved(exyz, 'exyz')
  b = yeecho_interleaved(bxyz, 'bxyz')
  self->check, call_external(self.library, 'yeecho_idl_set_fields', self.handle, $
    e, yeecho_length(e), b, yeecho_length(b))
end

pro yeecho::set_density, density
  compile_opt idl2
  on_error, 2
  self->check, call_external(self.library, 'yeecho_idl_set_density', self.handle, $
    double(density), yeecho_length(density))
end

; What has been recorded at a path such as 'echo/co', or !null while that is empty.
; A receiver's signals are [time, channel].
function yeecho::read, path
  compile_opt idl2
  on_error, 2
  length = 0LL
  self->check, call_external(self.library, 'yeecho_idl_get_length', self.handle, $
    yeecho_text(path), length)
  if length eq 0 then return, !null
  values = dblarr(length)
  self->check, call_external(self.library, 'yeecho_idl_read', self.handle, yeecho_text(path), $
    values, length)
  if ~strmatch(path, '*receiver/*', /fold_case) || strmatch(path, '*/time', /fold_case) then $
    return, values
  samples = n_elements(self->read('receiver/time'))
  return, reform(values, samples, length / samples)
end

pro yeecho__define
  compile_opt idl2
  void = {yeecho, library: '', handle: 0L, warned: 0L}
end
