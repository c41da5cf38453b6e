/* Calls every function of the release's header. Exits with 0 if each does what the header says. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "yeecho.h"

#define REQUIRE(condition) require(condition, #condition, __LINE__)

enum { CELLS = 401, E_LENGTH = 3 * CELLS, B_LENGTH = 3 * (CELLS - 1), FREQUENCIES = 201 };

static const char* const pulse =
    "{\"grid\": {\"length_m\": 0.08, \"cells\": 401, \"far_end\": \"wall\"},"
    " \"plasma\": {\"density_m3\": 1e17, \"max_density_m3\": 4e19},"
    " \"source\": {\"type\": \"pulse\", \"band_hz\": [20e9, 30e9]}}";
static const char* const comb =
    "{\"grid\": {\"length_m\": 0.08, \"cells\": 401}, \"duration_s\": 4e-9,"
    " \"plasma\": {\"density_m3\": \"1.5e19 * (1 + tanh((x - 0.045) / 0.008))\"},"
    " \"source\": {\"type\": \"cw\", \"frequency_hz\": [22e9, 28e9]}}";

static void require(int holds, const char* condition, int line) {
  if (holds) return;
  char message[4096];
  yeecho_last_error(message, sizeof message);
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, condition, message);
  exit(1);
}

/* Requires finite values at `path`, and returns their number. */
static size_t read_whole(yeecho_handle run, const char* path) {
  size_t length = 0;
  REQUIRE(yeecho_get_length(run, path, &length) == YEECHO_OK && length > 0);
  double* values = malloc(length * sizeof *values);
  REQUIRE(yeecho_read(run, path, values, length) == YEECHO_OK);
  for (size_t i = 0; i < length; ++i) REQUIRE(isfinite(values[i]));
  free(values);
  return length;
}

static void check_info(yeecho_handle run) {
  /* A library that wrote a longer structure would overwrite the caller's memory. */
  struct {
    yeecho_info info;
    int64_t behind;
  } guarded = {.behind = 12345};
  const yeecho_info* info = &guarded.info;
  REQUIRE(yeecho_get_info(run, &guarded.info) == YEECHO_OK && guarded.behind == 12345);
  REQUIRE(info->cells == CELLS && info->steps == 100 && info->running == 1);
  REQUIRE(info->expected_steps > 100 && info->time < 0 && info->max_density == 4e19);
  REQUIRE(fabs(info->dx - 2e-4) < 1e-18); /* Rounding. */
  REQUIRE(info->dt > 0 && 299792458 * info->dt < info->dx);
}

/* The caller takes the plasma away, so the echo is that of a mirror in vacuum. */
static void drive_a_pulse(void) {
  static double exyz[E_LENGTH], bxyz[B_LENGTH], vacuum[CELLS], delay[FREQUENCIES];
  static char text[65536];
  yeecho_handle run = 0;
  int64_t taken = 0;
  REQUIRE(yeecho_create(pulse, "cpu", "double", 1, &run) == YEECHO_OK && run != 0);
  REQUIRE(yeecho_set_density(run, vacuum, CELLS) == YEECHO_OK);
  REQUIRE(yeecho_advance(run, 100, &taken) == YEECHO_OK && taken == 100);
  check_info(run);
  REQUIRE(yeecho_get_fields(run, exyz, E_LENGTH, bxyz, B_LENGTH) == YEECHO_OK);
  REQUIRE(exyz[0] == 0 && fabs(exyz[2]) > 0);
  REQUIRE(yeecho_set_fields(run, exyz, E_LENGTH, bxyz, B_LENGTH) == YEECHO_OK);
  REQUIRE(yeecho_set_density(run, vacuum, CELLS - 1) == YEECHO_BAD_INPUT);
  REQUIRE(yeecho_last_error(text, sizeof text) == YEECHO_OK && text[0] != 0);
  REQUIRE(yeecho_advance(run, INT32_MAX, &taken) == YEECHO_OK && taken < INT32_MAX);
  REQUIRE(yeecho_advance(run, 1, NULL) == YEECHO_FAILED);

  const char* const plasma[] = {"plasma/x",  "plasma/density", "plasma/temperature",    "plasma/Bx",
                                "plasma/By", "plasma/Bz",      "plasma/collision_rate", NULL};
  for (int i = 0; plasma[i]; ++i) REQUIRE(read_whole(run, plasma[i]) == CELLS);
  const char* const echo[] = {"echo/launched", "echo/co", "echo/cross", NULL};
  for (int i = 0; echo[i]; ++i) REQUIRE(read_whole(run, echo[i]) == read_whole(run, "echo/time"));
  const char* const reflection[] = {
      "reflection/frequency", "reflection/co_re",     "reflection/co_im", "reflection/cross_re",
      "reflection/cross_im",  "reflection/amplitude", "reflection/phase", NULL};
  for (int i = 0; reflection[i]; ++i) REQUIRE(read_whole(run, reflection[i]) == FREQUENCIES);

  REQUIRE(yeecho_read(run, "reflection/group_delay", delay, FREQUENCIES) == YEECHO_OK);
  /* The project's accuracy in a delay is 2 ps. */
  for (int i = 0; i < FREQUENCIES; ++i) REQUIRE(fabs(delay[i] - 2 * 0.08 / 299792458) < 2e-12);
  REQUIRE(yeecho_get_warnings(run, text, sizeof text) == YEECHO_OK);
  REQUIRE(yeecho_destroy(run) == YEECHO_OK);
  REQUIRE(yeecho_destroy(run) == YEECHO_BAD_INPUT);
}

static void read_a_receiver(const char* backend, const char* precision, int32_t threads) {
  yeecho_handle run = 0;
  int64_t taken = 0;
  REQUIRE(yeecho_create(comb, backend, precision, threads, &run) == YEECHO_OK);
  REQUIRE(yeecho_advance(run, INT32_MAX, &taken) == YEECHO_OK);
  const size_t samples = read_whole(run, "receiver/time");
  const char* const paths[] = {"receiver/frequency", "receiver/co_re",    "receiver/co_im",
                               "receiver/cross_re",  "receiver/cross_im", NULL};
  for (int i = 0; paths[i]; ++i) REQUIRE(read_whole(run, paths[i]) == 2 * samples);
  REQUIRE(yeecho_destroy(run) == YEECHO_OK);
}

int main(void) {
  drive_a_pulse();
  read_a_receiver(NULL, NULL, 0);
  read_a_receiver("auto", "single", 1);
  read_a_receiver("reference", "double", 1);
  return 0;
}
