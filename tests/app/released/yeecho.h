/* libyeecho: steps one reflectometry case under the caller's control.
 *
 * Every call returns a status, and none exits, prints or throws. Every array comes with its length
 * in elements, which must be exactly the one described. Units are SI. Any thread may make any call;
 * calls on one handle take turns. */
#ifndef YEECHO_H
#define YEECHO_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  YEECHO_OK = 0,
  YEECHO_FAILED = 1,   /* Failed while working. */
  YEECHO_BAD_INPUT = 2 /* Refused; the simulation is as it was. */
};

/* Names a simulation. It is never 0, and never used again once destroyed. */
typedef int32_t yeecho_handle;

typedef struct {
  int64_t cells;          /* Nodes, at x = i dx from the antenna. */
  int64_t steps;          /* Taken so far. */
  int64_t expected_steps; /* Of the whole run. A pulse may need more. */
  int64_t running;        /* 1 until the run has ended, then 0. */
  double dx;
  double dt;
  double time;        /* Of E. It starts below 0, while the source fades in. */
  double max_density; /* The highest that the time step allows for. */
} yeecho_info;

/* `config` is the JSON text of one case. `backend` is "auto", "cuda", "cpu" or "reference", and
 * `precision` "double" or "single"; NULL means the first. 0 `threads` means every usable core. */
int yeecho_create(const char* config, const char* backend, const char* precision, int32_t threads,
                  yeecho_handle* handle);
int yeecho_destroy(yeecho_handle handle);
int yeecho_get_info(yeecho_handle handle, yeecho_info* info);

/* Takes `steps` steps, or fewer if the run ends first, and stores the number in `taken`. If `taken`
 * is NULL, or the run had ended before, falling short is YEECHO_FAILED. */
int yeecho_advance(yeecho_handle handle, int64_t steps, int64_t* taken);

/* The wave's total field, interleaved as x, y, z for each place. `exyz` has 3 * cells values, in
 * V/m on the nodes. `bxyz` has 3 * (cells - 1), in T between the nodes and half a step earlier;
 * its x part is 0. Setting them leaves the plasma's current as it is. */
int yeecho_get_fields(yeecho_handle handle, double* exyz, size_t exyz_length, double* bxyz,
                      size_t bxyz_length);
int yeecho_set_fields(yeecho_handle handle, const double* exyz, size_t exyz_length,
                      const double* bxyz, size_t bxyz_length);

/* The electron density from now on: `cells` values in m^-3, from 0 to max_density. */
int yeecho_set_density(yeecho_handle handle, const double* density, size_t length);

/* What has been recorded so far, by its path in a result file, such as "receiver/co_re", "echo/co",
 * "reflection/phase" or "plasma/density". A receiver's channels follow one another. */
int yeecho_get_length(yeecho_handle handle, const char* path, size_t* length);
int yeecho_read(yeecho_handle handle, const char* path, double* values, size_t length);

/* The warnings so far, one a line, and the message of this thread's last call that went wrong.
 * Both end the text with a 0; one that has to be cut short to fit gives YEECHO_BAD_INPUT. */
int yeecho_get_warnings(yeecho_handle handle, char* text, size_t length);
int yeecho_last_error(char* text, size_t length);

#ifdef __cplusplus
}
#endif

#endif
