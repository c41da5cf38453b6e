"""The front end gives the same profile through the faults of real digitisers.

The echo is that of a linear ramp in O mode, whose phase has a closed form. Without a fault the
cutoffs are right to 0.1 mm, and the tests allow 0.5 mm.
"""

import numpy as np
import pytest
from chirps import DENSITY_PER_HZ2, C, save_table
from discharge import with_noise

FREQUENCY = np.linspace(26e9, 40e9, 300)
EDGE, SLOPE, WALL = 0.15, 2e20, 0.5
CONFIG = {"grid": {"length_m": WALL}, "plasma": {"density_m3": f"{SLOPE} * max(x - {EDGE}, 0)"}}
NYQUIST = 0.5 / (FREQUENCY[1] - FREQUENCY[0])


def depth(frequency):
    return DENSITY_PER_HZ2 * frequency**2 / SLOPE


def chirps(line_delay):
    """Three chirps off the plasma, and one off the wall."""
    turn = 2j * np.pi * FREQUENCY
    plasma = np.exp(turn * (2 * (EDGE + 2 * depth(FREQUENCY) / 3) / C + line_delay))
    wall = -np.exp(turn * (2 * WALL / C + line_delay))
    return with_noise([plasma] * 3, 1, 30), with_noise([wall], 2, 30)


def analysed(yeecho, plasma, wall, *more):
    save_table(yeecho.folder / "plasma.csv", FREQUENCY, plasma)
    save_table(yeecho.folder / "wall.csv", FREQUENCY, wall)
    reference = "--reference", "wall.csv", "--reference-distance", WALL
    done = yeecho("analyze", "plasma.csv", *reference, "--config", CONFIG, *more, "-o", "a.h5")
    found = yeecho.read("a.h5")
    good = found["profile/flag"] == 0
    error = abs(found["profile/x"] - EDGE - depth(found["profile/frequency"]))[good]
    assert good.mean() > 0.95
    assert error.max() < 5e-4
    assert np.all(error < 3 * found["profile/x_error"][good])
    return done.stdout + done.stderr


@pytest.mark.parametrize("has_q", [True, False])
def test_a_slow_baseline(yeecho, has_q):
    u = np.linspace(-1, 1, FREQUENCY.size)
    plasma, wall = (iq + (3 + 2j) * np.cos(2 * u) + 4 * u for iq in chirps(3e-9))
    assert "warning" not in analysed(
        yeecho, *((iq if has_q else iq.real + 0j) for iq in (plasma, wall))
    )


@pytest.mark.parametrize("line_delay", [-1.7e-9, -1.9e-9, -2.2e-9])
def test_a_beat_through_zero(yeecho, line_delay):
    assert "warning" not in analysed(yeecho, *chirps(line_delay), "--q-sign", "+")


@pytest.mark.parametrize("sign", ["+", "-"])
@pytest.mark.parametrize("line_delay", [NYQUIST - 3e-9, NYQUIST - 2e-9, -6e-9])
def test_the_sign_of_q_where_a_beat_is_aliased_or_negative(yeecho, line_delay, sign):
    files = (iq if sign == "+" else iq.conj() for iq in chirps(line_delay))
    assert f"sign of Q is {sign}" in analysed(yeecho, *files)


@pytest.mark.parametrize("mark", [-999, 32767, 15])
def test_a_bad_sample(yeecho, mark):
    plasma, wall = chirps(2e-9)
    plasma[1, 140] = wall[0, 77] = mark
    said = analysed(yeecho, plasma, wall)
    assert "32.5552 GHz in chirp number 2" in said
    assert "[bad_samples]" in said


def test_a_chirp_of_loud_noise(yeecho):
    plasma, wall = chirps(2e-9)
    plasma[1] = with_noise(0 * plasma[1], 4, -30)
    assert "chirp number 2 is far louder" in analysed(yeecho, plasma, wall)


def narrow_noise(yeecho, count, seed):
    delays = np.fft.fftfreq(FREQUENCY.size, FREQUENCY[1] - FREQUENCY[0])
    noise = with_noise(np.zeros((count, FREQUENCY.size)), seed, 0)
    narrow = np.fft.ifft(np.fft.fft(noise) * (abs(delays + 4e-9) < 0.4e-9))
    save_table(yeecho.folder / "s.csv", FREQUENCY, narrow + 0.01 * noise)
    return "analyze", "s.csv", "--config", CONFIG, "-o", "a.h5", "--force"


def test_a_burst_of_noise_in_a_narrow_band_of_beats_is_refused(yeecho):
    for seed in range(10):
        yeecho.refuses(*narrow_noise(yeecho, 6, seed), saying=["no echo"])


def test_one_chirp_of_such_noise_is_refused_or_warned_of(yeecho):
    """It fades only a dozen times, so it cannot always be told from an echo."""
    for seed in range(10):
        done = yeecho(*narrow_noise(yeecho, 1, seed), status=None)
        assert "no echo" in done.stderr if done.returncode else "warning" in done.stderr
