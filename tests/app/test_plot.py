"""Each kind of file gets its figure, with the file's numbers in the axes' units."""

import os
from xml.etree import ElementTree

import numpy as np
import pytest
from package import CPU, api
from program import ROOT, SEED, TURBULENCE, assert_close, assert_same, cw, ensemble, pulse

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:yeecho")
MOVING = {"fluctuations": [{**TURBULENCE, "correlation_time_s": 5e-9}]}
CHIRP = {
    **pulse(),
    "source": {"type": "fmcw", "band_hz": [20e9, 30e9], "sweep_time_s": 6e-8},
    "output": {"snapshots": 2},
}


def panels(data, folder):
    figure = api.plot(data, folder / "figure.png")
    return {axes.get_title("left"): axes for axes in figure.axes if axes.get_title("left")}


def test_a_pulse(tmp_path):
    data = api.run(pulse(), **CPU)
    shown = panels(data, tmp_path)
    assert list(shown) == ["Plasma", "Wave", "Field at the antenna", "Group delay"]
    frequency, delay = shown["Group delay"].lines[0].get_data()
    assert_close(frequency, np.linspace(20, 30, 11))
    assert_close(delay, 1e9 * data.reflection.group_delay)
    x, density = shown["Plasma"].lines[1].get_data()
    # The marker lies on a straight line between two nodes, under a micrometre from the curve.
    # That is 1e-4 of the density. The position is in cm, and is checked to a twentieth of a cell.
    assert density[-1] == pytest.approx(0.01240443 * 30e9**2 / 1e19, rel=1e-4)
    assert x[-1] == pytest.approx(9 + 1.2 * np.arctanh(density[-1] / 1.5 - 1), abs=1e-3)


def test_q_has_the_mixers_sign(tmp_path):
    data = api.run(cw(), **CPU)
    i, q = panels(data, tmp_path)["Signal at 22 GHz"].lines
    assert_same(i.get_ydata() - 1j * q.get_ydata(), data.receiver.co[0])


@pytest.mark.parametrize(
    ("config", "result", "analysis"),
    [
        (pulse(output={"snapshots": 0, "echo": False}), "Reflection", "Density profile"),
        (pulse(output={"plasma": False}), "Wave", "Group delay"),
        (CHIRP, "Beat signal", "Spectrogram"),
        (cw(4e-8, plasma=MOVING), "I/Q plane", "Correlation with the first channel"),
        (ensemble(4, output={"plasma": True}), "Group delay", "Correlation length"),
        (cw(plasma=MOVING, sweep={SEED: [1, 2]}), "I/Q plane", "Phase fluctuation"),
        ({**CHIRP, "sweep": {"parameters.n0": [3e19, 4e19]}}, "Beat frequency", "Group delay"),
        (cw(2e-8, sweep={"duration_s": [2e-8, 3e-8]}), "I/Q plane", "Spectrum"),
    ],
)
def test_each_kind_of_file(tmp_path, config, result, analysis):
    data = (api.sweep if "sweep" in config else api.run)(config, **CPU)
    assert result in panels(data.path, tmp_path)
    analysed = api.analyze(data)
    assert analysis in panels(analysed.path, tmp_path)


def test_the_beat_is_the_chirps_rate_times_the_delay(tmp_path):
    launched, beat = panels(api.run(CHIRP, **CPU), tmp_path)["Beat frequency"].lines[0].get_data()
    echo, rate = api.run(pulse(), **CPU).reflection, 10e9 / 6e-8
    delay = echo.group_delay.values[1:-1]
    found = np.interp((echo.frequency[1:-1] + rate * delay) / 1e9, launched, beat)
    # The project's target for a beat is 0.1%.
    assert_close(found, rate * delay / 1e6, rtol=1e-3)


def test_the_legend_of_a_sweep_covers_no_panel(tmp_path):
    levels = {"plasma.fluctuations.0.rms": [0.01, 0.02], "parameters.n0": [3e19, 4e19, 5e19]}
    config = pulse(plasma={"fluctuations": [TURBULENCE]}, sweep=levels)
    figure = api.plot(api.sweep(config, **CPU), tmp_path / "figure.png")
    (legend,) = figure.legends
    assert legend.texts[0].get_text() == "rms = 0.01, n0 = 3e+19"
    agg = pytest.importorskip("matplotlib.backends.backend_agg")
    renderer = agg.FigureCanvasAgg(figure).get_renderer()
    box = legend.get_window_extent(renderer)
    assert 0 <= box.x0 < box.x1 <= figure.bbox.x1
    assert box.y1 < np.min([axes.get_tightbbox(renderer).y0 for axes in figure.axes])


def test_a_long_description_gives_its_first_sentence():
    text = "From /data/shots/158115/p.4701 (dn/n = 0.1). " + "More follows. " * 9
    figure = api.plot(api.run(pulse(description=text), **CPU))
    assert figure.texts[0].get_text() == "From p.4701 (dn/n = 0.1)"


def test_cases_keep_their_own_axes(tmp_path):
    cases = [{"source.band_hz": [20e9, top], "output.frequencies_hz": None} for top in (25e9, 30e9)]
    data = api.sweep(pulse(sweep=cases), **CPU)
    lines = panels(data, tmp_path)["Group delay"].lines
    assert [line.get_xdata().max() for line in lines] == [25, 30]


def test_the_users_text_stays_text(yeecho):
    text = r"$\nosuch{$ costs \$5 & <b>_^"
    yeecho("run", pulse(), "-o", "$a_b_c$ `d`.h5")
    yeecho("sweep", pulse(description=text, sweep={"description": ["$a_b_c$"]}), "-o", "sweep.h5")
    (yeecho.folder / "matplotlibrc").write_text("svg.fonttype: none\ntext.usetex: True\n")
    (yeecho.folder / "yeecho.py").write_text("raise SystemExit(9)")
    for file, texts in (("$a_b_c$ `d`.h5", []), ("sweep.h5", [text, "description = $a_b_c$"])):
        yeecho("plot", file, "-o", "$(e).SVG", "--force")
        drawn = list(ElementTree.parse(yeecho.folder / "$(e).SVG").getroot().itertext())
        assert set(texts or [file]) <= set(drawn)


def test_a_partial_result_gives_one_plain_warning(yeecho):
    rising = {"fluctuations": [{"type": "formula", "relative": "1e7 * max(t, 0)"}]}
    yeecho("run", cw(2e-8, plasma={**rising, "max_density_m3": 3.4e19}), status=1)
    said = yeecho("plot", "result.partial.h5").stderr
    assert said.count("\n") == 1
    assert "result.partial.h5: is partial, with the status failed;" in said


def test_refusals_leave_no_file(yeecho):
    yeecho("run", pulse())
    (yeecho.folder / "old.png").write_text("an older figure")
    yeecho.refuses("plot", "result.h5", "-o", "old.png", saying=["--force"])
    yeecho.refuses("plot", "result.h5", "-o", "figure.doc", saying=[".png"])
    yeecho.refuses("plot", "old.png", saying=["old.png", "HDF5"])

    (yeecho.folder / "bare").mkdir()
    (yeecho.folder / "bare/xarray.py").write_text("raise ImportError")
    before = yeecho.files()
    for lacking in ({"YEECHO_PYTHON": "/no/such/python"}, {"PYTHONPATH": "bare"}):
        done = yeecho("plot", "result.h5", status=1, env={**os.environ, **lacking})
        assert "pip install" in done.stderr
        assert "Traceback" not in done.stderr
    assert yeecho.files() == before


def test_the_cyclotron_loss_is_drawn_where_it_counts(tmp_path):
    title = "Cyclotron loss"
    data = api.run(
        ROOT / "tests/reference/accuracy/second_harmonic.json",
        overrides={"source.band_hz": [70e9, 82e9], "solver": "frequency"},
    )
    for shown in (data, api.analyze(data)):
        _, loss = panels(shown, tmp_path)[title].lines[0].get_data()
        assert_close(
            loss, data.cyclotron.cutoff_loss.clip(max=40), rtol=0.02, atol=0.01
        )  # Other knots.


def test_control_characters_leave_an_svg_valid(tmp_path):
    figure = api.plot(
        api.run(pulse(description="a\x01b\x1b\uffff"), **CPU), tmp_path / "figure.svg"
    )
    assert figure.texts[0].get_text() == "a b \ufffd"
    assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("config", "frames"),
    [(pulse(output={"snapshots": 12}), 12), (pulse(solver="frequency", output={"wave": True}), 24)],
)
def test_a_film_of_the_wave(yeecho, config, frames):
    yeecho("run", config)
    yeecho("plot", "result.h5", "-o", "wave.gif")
    with pytest.importorskip("PIL.Image").open(yeecho.folder / "wave.gif") as film:
        assert film.n_frames == frames
    figure = api.plot(yeecho.folder / "result.h5", yeecho.folder / "again.GIF")
    data, (line,) = api.open(yeecho.folder / "result.h5"), figure.axes[0].lines
    if "wave" in data:  # The time factor is exp(-i w t), and the last frame is at -1/24 period.
        last = (data.wave.Ez.values[5] * np.exp(2j * np.pi / 24)).real
    else:
        last = data.snapshots.Ez.values[-1]
    np.testing.assert_allclose(line.get_ydata(), last[: len(line.get_xdata())], atol=1e-12)


def test_a_film_needs_a_wave(yeecho):
    yeecho("run", pulse(output={"snapshots": 0}))
    yeecho.refuses("plot", "result.h5", "-o", "wave.gif", saying=["output.snapshots=100"])


def test_a_config_shows_its_cutoffs_with_the_band(yeecho):
    config = pulse(plasma={"magnetic_field_T": {"z": 0.5}}, antenna={"r_m": 2})
    yeecho("plot", config, "-o", "design.png")
    assert (yeecho.folder / "design.png").stat().st_size > 1e4
    axes = api.plot(config).axes[0]
    top = {line.get_label(): line.get_ydata()[-1] for line in axes.lines}
    plasma, half = (3e19 / 0.01240443) ** 0.5 / 1e9, 27.99249 / 4
    # The density at the end of the grid is within 5e-5 of its top.
    assert top["O cutoff"] == pytest.approx(plasma, rel=1e-4)
    assert top["X cutoff, right-hand"] == pytest.approx(np.hypot(plasma, half) + half, rel=1e-4)
    assert top["X cutoff, left-hand"] == pytest.approx(np.hypot(plasma, half) - half, rel=1e-4)
    assert top["2 × cyclotron"] == pytest.approx(4 * half, rel=1e-6)
    assert "Band, O mode" in axes.get_legend_handles_labels()[1]
    assert axes.get_xlabel() == "Major radius R (m)"


@pytest.mark.parametrize(
    ("plasma", "units"),
    [
        (
            {"density_m3": "(H + s * max(x - p, 0)) * (1 + tanh((x - p) / w)) / 2"},
            {"h": "m⁻³", "s": "m⁻⁴", "p": "m", "w": "m"},
        ),
        (
            {"density_m3": "n / 2 * exp(-(x / w)^2) + 8e19 * (x - p - 0.02)"},
            {"n": "m⁻³", "w": "m", "p": "m"},
        ),
        (
            {"density_m3": "n * x / 0.2", "magnetic_field_T": {"z": "b * r / (r - x)"}},
            {"b": "T", "r": "m"},
        ),
        ({"density_m3": "x > p ? n : 0"}, {}),
    ],
)
def test_a_fit_shows_the_units_that_its_formulas_imply(plasma, units):
    from yeecho.figures.parameter_units import parameter_units

    assert parameter_units({"plasma": plasma}) == units


@pytest.mark.filterwarnings("ignore::yeecho.YeechoWarning")
def test_absorbed_layers_look_different():
    config = ROOT / "tests/reference/accuracy/second_harmonic.json"
    band = {"source.band_hz": [66e9, 71e9], "solver": "frequency"}
    data = api.analyze(api.run(config, overrides=band))
    lost = data.profile.density.where(data.profile.cyclotron_loss > 3) / 1e19
    marked = {line.get_marker(): line.get_ydata() for line in api.plot(data).axes[0].lines}
    assert np.isin(marked["x"], lost).all()
    assert not np.isin(marked["o"], lost).any()
