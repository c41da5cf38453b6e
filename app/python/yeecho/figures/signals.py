"""Panels of what the antenna receives."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ..files import Data
from .curves import (
    BLUE,
    DELAY_LABEL,
    GHZ,
    GREY,
    MHZ,
    NS,
    ORANGE,
    Floats,
    at_least,
    channels,
    legend,
    members,
    over_frequency,
    remark,
    time_unit,
)

LAUNCHED_LABEL = "Launched frequency (GHz)"
MOST_BEATS = 12
FAINT_LOSS, LARGE_LOSS, HIDDEN_LOSS = 0.1, 3, 20  # In dB.


def _full_scale(data: Data) -> float:
    """A mirror's echo, or in two dimensions the largest signal, which is often far smaller."""
    if data.attrs.get("solver") != "fdtd2d":
        return 1
    groups = [data[name] for name in ("receiver", "reflection") if name in data]
    return float(abs(groups[0].co).max()) if groups else 1


def echo(axes: Axes, data: Data) -> None:
    time = data.echo.time.values / NS
    visible = np.zeros(time.size, bool)
    traces = {"launched": (GREY, "Launched"), "co": (BLUE, "Echo"), "cross": (ORANGE, "Cross")}
    for name, (colour, label) in traces.items():
        values = data.echo[name].values
        if name != "cross" or abs(values).max() > 0.01:
            axes.plot(time, values, color=colour, linewidth=0.8, label=label)
            visible |= abs(values) >= 0.003 * abs(values).max()
    first, last = time[visible][[0, -1]]
    if last > first:
        axes.set_xlim(first - 0.03 * (last - first), last + 0.08 * (last - first))
    axes.set(title="Field at the antenna", xlabel="Time (ns)", ylabel="E (V/m)")
    legend(axes, loc="upper center", ncol=3)
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.15 * (high - low))


def delay(axes: Axes, data: Data) -> None:
    over_frequency(axes, data["delay" if "delay" in data else "reflection"], "group_delay", NS)
    axes.set(title="Group delay", ylabel=DELAY_LABEL)
    at_least(axes, 0.01)


def amplitude(axes: Axes, data: Data) -> None:
    over_frequency(axes, data["delay" if "delay" in data else "reflection"], "amplitude")
    axes.set(title="Reflection", ylabel="Amplitude")
    axes.set_ylim(0, max(1.1 * _full_scale(data), axes.get_ylim()[1]))


def _losses(data: Data) -> xr.Dataset | None:
    if "cyclotron" in data:
        return data.cyclotron.assign(loss=data.cyclotron.get("cutoff_loss", data.cyclotron.loss))
    if "profile" in data and "cyclotron_loss" in data.profile:
        return data.profile.assign(loss=data.profile.cyclotron_loss)
    return None


def is_absorbed(data: Data) -> bool:
    group = _losses(data)
    return group is not None and bool((group.loss > FAINT_LOSS).any())


def cyclotron_loss(axes: Axes, data: Data) -> None:
    if (group := _losses(data)) is not None:
        over_frequency(axes, group.assign(loss=group.loss.clip(max=2 * HIDDEN_LOSS)), "loss")
    axes.axhline(LARGE_LOSS, color=GREY, linewidth=1, linestyle="--")
    axes.set(title="Cyclotron loss", ylabel="There and back (dB)")
    axes.set_ylim(0, min(max(axes.get_ylim()[1], 1.2 * LARGE_LOSS), HIDDEN_LOSS))


def is_chirp(data: Data) -> bool:
    if "receiver" not in data:
        return False
    launched = data.receiver.frequency
    return not (launched.max("time") == launched.min("time")).any()


def _phase(channel: xr.Dataset) -> Floats:
    return np.unwrap(np.angle(channel.co.values))


def phase(axes: Axes, data: Data) -> None:
    unit, label = time_unit(float(data.receiver.get("time_by_case", data.receiver.time).max()))
    for channel, style in channels(axes, data.receiver, "frequency"):
        phase = _phase(channel)
        axes.plot(channel.time / unit, phase - phase[0], **{"linewidth": 1.3, **style})
    title = "Phase of the first channel" if data.kind == "sweep" else "Phase"
    axes.set(title=title, xlabel=label, ylabel="Change (rad)")
    at_least(axes, 0.06)


def beat(axes: Axes, data: Data) -> None:
    for channel, style in channels(axes, data.receiver, "frequency"):
        rate = abs(np.diff(_phase(channel)) / np.diff(channel.time.values)) / (2 * np.pi)
        launched = channel.frequency.values
        axes.plot((launched[1:] + launched[:-1]) / 2 / GHZ, rate / MHZ, **style)
    axes.set(title="Beat frequency", xlabel=LAUNCHED_LABEL, ylabel="Beat (MHz)")
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    if "cases" not in data:
        legend(axes)


def mixer(axes: Axes, data: Data) -> None:
    """Draws I and Q with a laboratory mixer's sign: Q is minus the imaginary part.

    With an instrument, they are what its digitiser records.
    """
    channel = data.receiver.isel(channel=0)
    if "signal" in data:
        recorded = data.signal.isel(channel=0)
        channel = channel.assign(co=recorded["I"] - 1j * recorded["Q"])
    if is_chirp(data):
        beats = np.cumsum(abs(np.diff(_phase(channel)))) / (2 * np.pi)
        if beats[-1] > 2 * MOST_BEATS:
            channel = channel.isel(time=slice(int(np.searchsorted(beats, MOST_BEATS))))
            remark(axes, f"First {MOST_BEATS} of {beats[-1]:.0f} beats")
        along, label, title = channel.frequency.values / GHZ, LAUNCHED_LABEL, "Beat signal"
    else:
        unit, label = time_unit(float(channel.time[-1]))
        along = channel.time.values / unit
        title = f"Signal at {float(channel.frequency[0]) / GHZ:.5g} GHz"
    axes.plot(along, channel.co.real, color=BLUE, linewidth=1.3, label="I")
    axes.plot(along, -channel.co.imag, color=ORANGE, linewidth=1.3, label="Q")
    reach = max(_full_scale(data), float(abs(channel.co).max()))
    axes.set(title=title, xlabel=label, ylabel="Echo / launched")
    axes.set_ylim(-1.1 * reach, 1.5 * reach)
    legend(axes, loc="upper right", ncol=2)


def _unit_circle(axes: Axes, data: Data) -> None:
    axes.set(xlabel="I", ylabel="Q")
    if _full_scale(data) > 0.5:
        circle = np.exp(1j * np.linspace(0, 2 * np.pi, 200))
        axes.plot(circle.real, circle.imag, color=GREY, linewidth=0.8, linestyle="--")
        axes.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    else:
        axes.locator_params(nbins=4)
    axes.set_aspect("equal", adjustable="datalim")


def scatter(axes: Axes, data: Data) -> None:
    _unit_circle(axes, data)
    for member, style in members(axes, data.reflection):
        known = member.co.values[np.isfinite(member.co.values)]
        middle = known[known.size // 2 :][:1]
        axes.plot(middle.real, -middle.imag, "o", **style)
    axes.set_title("I/Q at the middle frequency")


def plane(axes: Axes, data: Data) -> None:
    _unit_circle(axes, data)
    for channel, style in channels(axes, data.receiver, "frequency"):
        axes.plot(channel.co.real, -channel.co.imag, ".", markersize=5, rasterized=True, **style)
    axes.set_title("I/Q plane")
    if data.kind == "result":
        legend(axes, loc="upper right", markerscale=2, handletextpad=0)
