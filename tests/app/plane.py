"""Small configs of two dimensions, and what their antennas receive."""

import copy

import numpy as np
import pytest
from program import signal_of

LIGHT = 299792458.0
EDDIES = {
    "type": "turbulence",
    "rms": 0.02,
    "correlation_length_m": 0.012,
    "poloidal_correlation_length_m": 0.012,
    "poloidal_velocity_m_per_s": 2000,
    "correlation_time_s": 2e-5,
    "seed": 1,
}
# Five wavelengths deep. 25 GHz is reflected at x = 0.041 m.
SMALL = {
    "solver": "fdtd2d",
    "grid": {"length_m": 0.06},
    "plasma": {"density_m3": "7e18 * (1 + tanh((x - 0.04) / 0.007))"},
    "source": {"type": "cw", "frequency_hz": 25e9, "waist_m": 0.025},
    "duration_s": 1e-6,
}


def small(**sections):
    """The small case, with keys added to its sections or put in their place. None removes a key."""
    config = copy.deepcopy(SMALL)
    for name, value in sections.items():
        if isinstance(value, dict):
            value = {
                key: own for key, own in (config.get(name, {}) | value).items() if own is not None
            }
        config[name] = value
    return {name: value for name, value in config.items() if value is not None}


def doppler(**sections):
    tilted = {"elevation_deg": 15, "y_m": -0.01} | sections.pop("source", {})
    return small(
        **{"plasma": {"fluctuations": [EDDIES]}, "source": tilted, "duration_s": 4e-5} | sections
    )


def received(result):
    """The signals and the stated errors, as [antenna][value]."""
    group = "reflection" if "reflection/co_re" in result else "receiver"
    signals, errors = [signal_of(result, group)], [result[f"{group}/error"]]
    if "bistatic/co_re" in result:
        signals += list(signal_of(result, "bistatic"))
        errors += list(result["bistatic/error"])
    return np.reshape(signals, (len(signals), -1)), np.reshape(errors, (len(errors), -1))


def assert_right(result, truth, tolerance):
    """The promise of two dimensions. Below 5e-4, a stated error need not be sharp."""
    signals, stated = received(result)
    truth = np.reshape(truth, (len(signals), -1))
    scale = np.maximum(np.sqrt(np.mean(abs(truth) ** 2, axis=1, keepdims=True)), 1e-4)
    error = abs(signals - truth) / scale
    assert error.max() <= tolerance
    assert stated.max() == pytest.approx(result["@verified_error"]) and stated.max() <= tolerance
    assert (error <= np.maximum(2 * stated, 5e-4)).all(), (error.max(axis=1), stated.max(axis=1))


def slab_truth(yeecho, config, frequency, waves=160):
    """What each antenna receives from a slab, as a sum of the frequency solver's plane waves."""
    source = config["source"]
    beams = [source, *(source | other for other in config.get("receivers", []))]
    k = 2 * np.pi * frequency / LIGHT
    reach = min(abs(np.radians(source.get("elevation_deg", 0))) + 9 / (k * source["waist_m"]), 1.5)
    angles, weights = (reach * values for values in np.polynomial.legendre.leggauss(waves))
    plane_waves = {
        "solver": "frequency",
        "grid": {
            key: config["grid"][key] for key in ("length_m", "far_end") if key in config["grid"]
        }
        | {"phase_tolerance_rad": 1e-5},
        "plasma": config["plasma"],
        "source": {
            "type": "cw",
            "frequency_hz": frequency,
            "polarization": source.get("polarization", "O"),
        },
        "duration_s": 1e-6,
        "output": {"sample_rate_hz": 1e6},
        "sweep": {"source.elevation_deg": np.degrees(angles).tolist()},
    }
    yeecho("sweep", plane_waves, "-o", "waves.h5", "--force")
    reflection = signal_of(yeecho.read("waves.h5"), "receiver")[:, 0, 0]

    def amplitudes(beam, angles):
        away = 1 - np.cos(angles - np.radians(beam.get("elevation_deg", 0)))
        phase = beam.get("focus_m", 0) * away - beam.get("y_m", 0) * np.sin(angles)
        return np.exp(-((k * beam["waist_m"]) ** 2) * away / 2 + 1j * k * phase)

    everywhere, steps = (np.pi / 2 * values for values in np.polynomial.legendre.leggauss(400))
    powers = [abs(amplitudes(beam, everywhere)) ** 2 @ steps for beam in beams]
    # A wave that is launched at an angle comes back against its negative.
    echo = amplitudes(source, angles) * reflection * weights
    return np.array(
        [
            amplitudes(beam, -angles) @ echo / np.sqrt(power * powers[0])
            for beam, power in zip(beams, powers, strict=True)
        ]
    )
