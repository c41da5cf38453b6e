"""What a run should have stored, and how well that is known, without the frequency solver."""

import copy
import math
import re

import numpy as np
from library import Driven
from random_cases import Case
from static_truth import GOAL, LIGHT, StaticPlasma

REACH, KAISER_BETA = 8, 9.8  # The receiver's filter is a sinc under this window, in samples.
STOPBAND = 0.7  # The receiver passes nothing beyond this share of its rate.
MOST_FREQUENCIES = 6000  # For one chirp. A sharper resonance shows in the truth's error.
DAMPING = 8  # An echo that aliases is weakened by the exponential of this.
NOTICEABLE_LOSS = 0.03  # The manual counts the receiver's filter as an error from here on.
NEGLIGIBLE = 2e-3  # The promise does not cover smaller errors, whether true or stated.
MOST_UNDERSTATED, MOST_OVERSTATED = 2, 3
MOST_CELLS = 1500  # A grid with more is refined as if it had so many.


def stored_signal(contents):
    """(co or cross, frequency) for a pulse; otherwise (co or cross, channel, time)."""
    group = "reflection" if "reflection/co_re" in contents else "receiver"
    parts = (f"{group}/co", f"{group}/cross")
    return np.array([contents[f"{p}_re"] + 1j * contents[f"{p}_im"] for p in parts])


def filter_taps(per_sample):
    lag = np.arange(-REACH * per_sample, REACH * per_sample + 1) / per_sample
    taps = np.sinc(lag) * np.kaiser(len(lag), KAISER_BETA)
    return lag, taps / taps.sum()


def sample_rate(contents):
    time = contents["receiver/time"]
    return (len(time) - 1) / (time[-1] - time[0])


def chirp_truth(plasma, launched, rate, samples_per_s):
    """The part of the echo with the delay τ gains exp(-iπ rate τ²), and beats at rate × τ.

    The chirp has always run. What it launched further out than the receiver's band is not heard.
    """
    low, high = launched.min(), launched.max()
    # The echo at one moment draws on the frequencies around the launched one.
    round_trip = 2 * plasma.length / LIGHT
    flat = abs(rate) * (3 * round_trip + REACH / samples_per_s) + 2 * math.sqrt(abs(rate))
    margin = min(2.5 * flat, 0.8 * low)
    earlier = max(STOPBAND * samples_per_s - 0.4 * margin, 0)
    if rate > 0:
        earlier = min(earlier, 0.9 * low - margin)
    low, high = (low - earlier, high) if rate > 0 else (low, high + earlier)
    first, span = low - margin, high - low + 2 * margin
    lag, taps = filter_taps(4)

    def received(count):
        """From so many frequencies. They lie above the real axis, which damps the late echoes that
        would alias. The damping is then undone, for the first half of the delays."""
        damping = DAMPING * span / count
        offsets = span * np.arange(count) / count
        spectrum, errors = plasma.reflection(first + offsets + 1j * damping / (2 * np.pi))
        # Zeros keep the spectrum's periodic copies further away than any beat that passes.
        size = count + math.ceil(min(samples_per_s, abs(rate) * count / span / 2) * count / span)
        index = np.arange(-size // 4, size // 2)  # The taper spreads an echo to negative delays.
        delay = index * count / (size * span)
        passes = abs(rate * delay) < samples_per_s
        index, delay = index[passes], delay[passes]
        gain = np.cos(2 * np.pi * np.outer(rate * delay / samples_per_s, lag)) @ taps
        weight = gain * np.exp(damping * delay - 1j * np.pi * rate * delay**2) / size
        waves = weight[:, None] * np.exp(2j * np.pi * np.outer(delay, launched - first))
        outside = (abs(offsets - span / 2) - (high - low) / 2) / margin

        def tapered(start):
            taper = [math.erfc(6.4 * ((d - start) / (1 - start) - 0.5)) / 2 for d in outside]
            return np.fft.fft(spectrum * taper, size)[:, index] @ waves

        signal = tapered(0.4)
        return signal, abs(signal - tapered(0.55)).max(axis=0) + errors.max()

    delays = 2 * round_trip + earlier / abs(rate) / 2
    count = math.ceil(max(min(2 * delays * span, MOST_FREQUENCIES / 2), 12 * span / margin))
    signal, _ = received(count)
    while True:
        count *= 2
        coarser, (signal, error) = signal, received(count)
        change = abs(signal - coarser).max()
        if change < 10 * GOAL or 2 * count > MOST_FREQUENCIES:
            return signal[:, None], (change + error)[None]


def static_truth(case, contents):
    plasma, source = StaticPlasma(case.config, case.jumps + case.corners), case.config["source"]
    if source["type"] == "pulse":
        return plasma.reflection(contents["reflection/frequency"])
    launched = contents["receiver/frequency"]
    if source["type"] == "cw":
        values, errors = plasma.reflection(launched[:, 0])
        return values[..., None], errors[:, None]
    rate = (source["band_hz"][1] - source["band_hz"][0]) / source["sweep_time_s"]
    return chirp_truth(plasma, launched[0], rate, sample_rate(contents))


def lost_beats(case, contents, received):
    """What a receiver of twice the rate adds to a static chirp's echo, and the error of that. It
    counts from the time when a frequency of the band can beat at half of the sample rate."""
    source = case.config["source"]
    if source["type"] != "fmcw":
        return 0, 0
    launched, rate = contents["receiver/frequency"][0], sample_rate(contents)
    counts = abs(launched - launched[0]) >= rate / 2
    if not counts.any() or rate > 0.999 * min(source["band_hz"]):  # None is faster than the wave.
        return 0, 0
    plasma = StaticPlasma(case.config, case.jumps + case.corners)
    slope = (source["band_hz"][1] - source["band_hz"][0]) / source["sweep_time_s"]
    wide, error = chirp_truth(plasma, launched, slope, 2 * rate)
    counts = counts & (abs(wide - received) > NOTICEABLE_LOSS)
    return np.where(counts, wide - received, 0), np.where(counts.any(axis=0), error, 0)


def finer_config(case, contents, factor):
    config = copy.deepcopy(case.config)
    cells = factor * min(len(contents["plasma/x"]), MOST_CELLS) + 7  # The grids share no nodes.
    config["grid"] |= {"cells": cells, "order": 4, "phase_tolerance_rad": None}
    # A pure O mode does not feel the field. With it, the library would not average a jump.
    if config["source"].get("polarization") == "O" and not stored_signal(contents)[1].any():
        config["plasma"].pop("magnetic_field_T", None)
    return config


def run(yeecho, config, contents):
    """Where the program would check the run by a still finer one, the library steps it."""
    if contents["@verified_on"] != "finer grid":
        yeecho("run", config, "-o", "finer.h5", "--force")
        return stored_signal(yeecho.read("finer.h5"))
    driven = Driven(config)
    try:
        driven.advance()
        group = "reflection" if config["source"]["type"] == "pulse" else "receiver"
        paths = [f"{group}/{part}" for part in ("co_re", "co_im", "cross_re", "cross_im")]
        signal = stored_signal({path: driven.read(path) for path in paths})
        if group == "receiver":
            signal = signal.reshape(2, -1, len(driven.read("receiver/time")))
        return signal
    finally:
        driven("destroy")


def with_time(config, time):
    """Puts this text in the place of t in the config's formulas."""
    plasma = config["plasma"]
    for holder in (plasma, *plasma.get("fluctuations", [])):
        for key in holder.keys() & {"displacement_m", "relative"}:
            holder[key] = re.sub(r"\bt\b", time, holder[key])
    return config


def started_earlier(config, contents, before, faster):
    """Its record has so many samples more before t = 0, and a receiver that is so much faster."""
    config = copy.deepcopy(config)
    source, rate = config["source"], sample_rate(contents)
    duration = (before + len(contents["receiver/time"]) + REACH + 1) / rate
    config["output"]["sample_rate_hz"] = faster * rate
    config["duration_s"] = duration
    if source["type"] == "fmcw":
        slope = (source["band_hz"][1] - source["band_hz"][0]) / source["sweep_time_s"]
        first = source["band_hz"][0] - slope * before / rate
        source |= {"band_hz": [first, first + slope * duration], "sweep_time_s": duration}
    # A plasma stands still until t = 0.
    return with_time(config, f"max(t - {before / rate}, 0)")


def both_receivers(yeecho, config, contents, earlier, faster):
    """The samples of a run that starts about so many seconds earlier, as the case's receiver gives
    them and as a faster one does."""
    rate, samples = sample_rate(contents), len(contents["receiver/time"])
    before = REACH + math.ceil(earlier * rate)
    # A fast chirp leaves little room to widen its band.
    while config["source"]["type"] == "fmcw":
        trial = started_earlier(config, contents, before, faster)
        if yeecho("check", trial, status=None).returncode != 2:
            break
        if before == REACH:
            output = config["output"] | {"sample_rate_hz": rate}
            signal = run(yeecho, config | {"output": output}, contents)
            return signal, signal
        before = max(REACH, before // 2)
    signal = run(yeecho, started_earlier(config, contents, before, faster), contents)
    centres = faster * (before + np.arange(samples))
    offsets = np.arange(-REACH * faster, REACH * faster + 1)
    return signal[..., centres[:, None] + offsets] @ filter_taps(faster)[1], signal[..., centres]


def finer_run(yeecho, case, contents, factor):
    """The same case on a finer grid. The faults of a run that more cells leave must change too, so
    it starts earlier or ends later, and its faster receiver makes it update the density sooner."""
    config = finer_config(case, contents, factor)
    stepped = contents["@steps"] * contents["@dt_s"]
    if config["source"]["type"] == "pulse":
        return run(yeecho, config | {"duration_s": (1 + factor / 4) * stepped}, contents)
    launched = contents["receiver/frequency"]
    spacing = np.diff(np.sort(launched[:, 0])).min(initial=launched.min() / 2)
    faster = max(1, min(factor, int(spacing / sample_rate(contents))))
    lead = stepped - contents["receiver/time"][-1]
    earlier = factor / 4 * lead
    if config["source"]["type"] == "fmcw":
        # A frequency before the band may still ring, and the receiver hears it up to its stopband.
        first, last = config["source"]["band_hz"]
        heard = min(STOPBAND * sample_rate(contents), first / 2)
        earlier = max(earlier, heard / abs(last - first) * config["source"]["sweep_time_s"])
    return both_receivers(yeecho, config, contents, earlier, faster)[0]


def filtered_out(yeecho, case, contents, factor):
    """What the receiver's filter takes from an echo that the plasma moves out of its band. Each
    tone runs alone, with a receiver that is as fast as its frequency allows, or 16 times faster."""
    config, launched = finer_config(case, contents, factor), contents["receiver/frequency"]
    faster = min(16, int(0.9 * launched.min() / sample_rate(contents)))
    if faster < 2:
        return 0
    losses = []
    for frequency in launched[:, 0]:
        if config["source"]["type"] == "cw":
            config["source"]["frequency_hz"] = frequency
        narrow, wide = both_receivers(yeecho, config, contents, 0, faster)
        losses.append(wide - narrow)
    loss = np.concatenate(losses, axis=1)
    return np.where(abs(loss) > NOTICEABLE_LOSS, loss, 0)


def missed_ringing(yeecho, case, contents, finest):
    """A chirp cannot be started earlier if its receiver is as fast as its lowest frequency. What
    the run then misses is found in the plasma of t = 0. Returns that, and its own error."""
    source = case.config["source"]
    if source["type"] != "fmcw" or sample_rate(contents) < min(source["band_hz"]) / 2:
        return 0, 0
    still = Case(with_time(copy.deepcopy(case.config), "0"), case.jumps, case.corners)
    stepped = finer_run(yeecho, still, contents, 4)
    exact, error = static_truth(still, contents)
    missed = exact - stepped
    # The motion changes the ringing about as much as it changes the whole echo.
    moved = min(2 * abs(finest - stepped).max(), 2)
    return missed, error + moved * abs(missed).max(axis=0)


def moving_truth(yeecho, case, contents):
    """FDTD with four times the cells. Its distance from a run with twice the cells bounds its error
    at first order or better. Two grids can misplace a jump alike, so a jump gets a third."""
    factors = (4, 3, 2) if case.jumps else (4, 2)
    finest, *others = (finer_run(yeecho, case, contents, factor) for factor in factors)
    doubt = abs(finest - np.array(others)).max(axis=(0, 1))
    if case.config["source"]["type"] == "pulse":
        return finest, doubt
    missed, its_doubt = missed_ringing(yeecho, case, contents, finest)
    loss = filtered_out(yeecho, case, contents, 1)
    # A jump that steps from node to node adds lines of its own, which a finer grid makes smaller.
    if case.jumps and np.any(loss):
        loss = filtered_out(yeecho, case, contents, 2)
    return finest + missed + loss, doubt + its_doubt


def true_error(yeecho, case, contents):
    """The least and the most that the largest error of a run can be, given the truth's own."""
    if case.moving:
        truth, doubt = moving_truth(yeecho, case, contents)
    else:
        truth, doubt = static_truth(case, contents)
        loss, its_doubt = lost_beats(case, contents, truth)
        truth, doubt = truth + loss, doubt + its_doubt
    distance = abs(stored_signal(contents) - truth).max(axis=0)
    return float(np.maximum(distance - doubt, 0).max()), float((distance + doubt).max())


def verdict(stated, least, most):
    """The true error lies between `least` and `most`. A violation must hold throughout."""
    allowed = max(MOST_UNDERSTATED * stated, NEGLIGIBLE)
    needed = stated / MOST_OVERSTATED if stated > NEGLIGIBLE else 0
    if not least <= allowed:  # Also if either is NaN.
        return "understated"
    if most < needed:
        return "overstated"
    return "right" if needed <= least and most <= allowed else "undecided"
