"""Panels of what the antenna receives."""

import numpy as np
from matplotlib.axes import Axes

from ..files import Data
from .curves import (
    BLUE,
    DELAY_LABEL,
    FREQUENCY_LABEL,
    GHZ,
    GREY,
    NS,
    ORANGE,
    at_least,
    channels,
    legend,
    members,
    over_frequency,
    time_unit,
)


def echo(axes: Axes, data: Data) -> None:
    time = data.echo.time.values / NS
    heard = np.zeros(time.size, bool)
    traces = {"launched": (GREY, "Launched"), "co": (BLUE, "Echo"), "cross": (ORANGE, "Cross")}
    for name, (colour, label) in traces.items():
        values = data.echo[name].values
        if name != "cross" or abs(values).max() > 0.01:
            axes.plot(time, values, color=colour, linewidth=0.8, label=label)
            heard |= abs(values) >= 0.003 * abs(values).max()
    first, last = time[heard][[0, -1]]
    if last > first:
        axes.set_xlim(first - 0.03 * (last - first), last + 0.08 * (last - first))
    axes.set(title="Field at the antenna", xlabel="Time (ns)", ylabel="E (V/m)")
    for line in axes.legend(loc="upper center", ncol=3).get_lines():
        line.set_linewidth(2)
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.15 * (high - low))


def delay(axes: Axes, data: Data) -> None:
    over_frequency(axes, data["delay" if "delay" in data else "reflection"], "group_delay", NS)
    axes.set(title="Group delay", ylabel=DELAY_LABEL)
    at_least(axes, 0.01)
    if "profile" not in data:
        legend(axes)


def amplitude(axes: Axes, data: Data) -> None:
    over_frequency(axes, data["delay" if "delay" in data else "reflection"], "amplitude")
    axes.set(title="Reflection", ylabel="Amplitude", ylim=(0, max(1.1, axes.get_ylim()[1])))


def mixer(axes: Axes, data: Data) -> None:
    """I and Q as a laboratory mixer gives them, so Q is minus the imaginary part."""
    if data.kind == "sweep":
        unit, label = time_unit(float(data.receiver.get("time_by_case", data.receiver.time).max()))
        for channel, style in channels(axes, data.receiver, "frequency"):
            signal = channel.co.values
            axes.plot(channel.time / unit, np.unwrap(np.angle(signal / signal[0])), **style)
        axes.set(title="Phase of the first channel", xlabel=label, ylabel="Change (rad)")
        at_least(axes, 0.1)
        legend(axes)
        return
    channel = data.receiver.isel(channel=0)
    launched = channel.frequency.values / GHZ
    if np.ptp(launched) > 0:
        along, label, title = launched, FREQUENCY_LABEL, "Beat signal"
    else:
        unit, label = time_unit(float(channel.time[-1]))
        along, title = channel.time.values / unit, f"Signal at {launched[0]:.5g} GHz"
    axes.plot(along, channel.co.real, color=BLUE, linewidth=1.3, label="I")
    axes.plot(along, -channel.co.imag, color=ORANGE, linewidth=1.3, label="Q")
    reach = max(1.0, float(abs(channel.co).max()))
    axes.set(title=title, xlabel=label, ylabel="Over the launched wave")
    axes.set_ylim(-1.1 * reach, 1.5 * reach)
    axes.legend(loc="upper right", ncol=2)


def _unit_circle(axes: Axes) -> None:
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 200))
    axes.plot(circle.real, circle.imag, color=GREY, linewidth=0.8, linestyle="--")
    axes.set(xlabel="I", ylabel="Q")
    axes.set_aspect("equal", adjustable="datalim")


def scatter(axes: Axes, data: Data) -> None:
    _unit_circle(axes)
    for member, style in members(axes, data.reflection):
        known = member.co.values[np.isfinite(member.co.values)]
        middle = known[known.size // 2 :][:1]
        axes.plot(middle.real, -middle.imag, "o", **style)
    axes.set_title("Reflection at the middle frequency")


def plane(axes: Axes, data: Data) -> None:
    _unit_circle(axes)
    for channel, style in channels(axes, data.receiver, "frequency"):
        axes.plot(channel.co.real, -channel.co.imag, ".", markersize=5, rasterized=True, **style)
    axes.set_title("I/Q plane")
    if data.kind == "result":
        legend(axes, loc="upper right", markerscale=2, handletextpad=0)
