"""Times Meep on one core in two dimensions, at 32 cells a wavelength, and prints JSON.

A frame of each Doppler job is scaled from a few steps on its whole box. It leaves out the
turbulence, which does not change Meep's speed. The JSON also has Meep's error on the reference case
slab_beam_O. Lengths are in wavelengths, and times in periods.
"""

import atexit
import json
import os
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import meep  # noqa: E402
import numpy as np  # noqa: E402
from cases import job  # noqa: E402
from scipy import constants  # noqa: E402

RESOLUTION, COURANT, PML = 32, 0.7, 1
# Until the echo has settled to the tolerance.
PERIODS = {"dbs_o": 300, "dbs_x": 600}
REFERENCE = Path(__file__).parents[1] / "reference/plane/slab_beam_O"


def simulation(size, weights, peak, gyro, sources, **options):
    """The plasma's (wp/w)² is `peak` times the weights, which are spread evenly over the cell."""
    terms = {"frequency": 1, "gamma": 0, "sigma": peak}
    term = meep.DrudeSusceptibility(**terms)
    if gyro:
        term = meep.GyrotropicDrudeSusceptibility(bias=meep.Vector3(z=gyro), **terms)
    plasma = meep.Medium(E_susceptibilities=[term])
    shares = meep.MaterialGrid(meep.Vector3(*weights.shape), meep.Medium(), plasma, weights=weights)
    made = meep.Simulation(
        cell_size=size,
        resolution=RESOLUTION,
        Courant=COURANT,
        boundary_layers=[meep.PML(PML)],
        geometry=[meep.Block(size, material=shares)],
        extra_materials=[plasma],
        sources=sources,
        eps_averaging=False,
        **options,
    )
    made.init_sim()
    return made


def frame_seconds(name):
    config = job(name)
    wavelength = constants.c / config["source"]["frequency_hz"]
    size = meep.Vector3(
        *(round(config["grid"][key] / wavelength) + 2 * PML for key in ("length_m", "height_m"))
    )
    is_x = config["source"]["polarization"] == "X"
    weights = np.outer(np.linspace(-1, 1, 64).clip(0), np.ones(2))
    source = meep.Source(
        meep.ContinuousSource(1),
        meep.Hz if is_x else meep.Ez,
        meep.Vector3(2 * PML - size.x / 2),
        size=meep.Vector3(y=8),
    )
    made = simulation(size, weights, 0.5 if is_x else 1.3, 0.6 * is_x, [source])
    best = np.inf
    for _ in range(4):
        start = time.process_time()
        for _ in range(5):
            made.fields.step()
        best = min(best, (time.process_time() - start) / 5)
    return best * PERIODS[name] * RESOLUTION / COURANT


def reference_error():
    """A sheet at x = 0 launches the beam. The echo is the field there less that in vacuum."""
    config, expected = (
        json.loads(REFERENCE.with_suffix(end).read_text()) for end in (".json", ".expected.json")
    )
    frequency = config["source"]["frequency_hz"]
    wavelength = constants.c / frequency
    cutoff = (2 * np.pi * frequency / constants.e) ** 2 * constants.epsilon_0 * constants.m_e
    size, antenna = meep.Vector3(16, 22), -6
    x = (np.linspace(-8, 8, 16 * 8 * RESOLUTION + 1) - antenna) * wavelength
    weights = np.outer((1 + np.tanh((x - 0.06) / 0.0075)) / 2, np.ones(2))
    angles = np.linspace(-1, 1, 201)
    waves = np.exp(
        (2 * np.pi * config["source"]["waist_m"] / wavelength) ** 2 * (np.cos(angles) - 1) / 2
    )

    def current(y):
        return np.cos(2 * np.pi * np.multiply.outer(y, np.sin(angles))) @ (waves * np.cos(angles))

    sheet = {"center": meep.Vector3(antenna), "size": meep.Vector3(y=20)}

    def received(peak):
        source = meep.Source(
            meep.GaussianSource(1, width=4),
            meep.Ez,
            amp_func=lambda place: current(place.y),
            **sheet,
        )
        made = simulation(size, weights, peak, 0, [source])
        line = made.add_dft_fields([meep.Ez], [1], yee_grid=True, **sheet)
        made.run(until=100)
        field = np.atleast_2d(made.get_dft_array(line, meep.Ez, 0))[0]
        return field @ current((np.arange(field.size) - (field.size - 1) / 2) / RESOLUTION)

    echo = received(4e19 / cutoff) / received(1e-12) - 1
    truth = complex(expected["co_re"], expected["co_im"])
    return abs(echo / truth - 1)


if __name__ == "__main__":
    meep.verbosity(0)
    atexit.unregister(meep.report_elapsed_time)
    meep.set_zero_subnormals(True)
    seconds = [frame_seconds(name) for name in PERIODS]
    print(json.dumps({"version": meep.__version__, "seconds": seconds, "error": reference_error()}))
