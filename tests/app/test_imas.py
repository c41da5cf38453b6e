"""IMAS entries that IMAS-Python writes are imported."""

import json

import h5py
import numpy as np
import pytest
from program import assert_close
from shots import DATA, Circles, along, assert_midplane, load, needs_data

try:
    import imas
except ImportError:
    imas = None
needs_imas = pytest.mark.skipif(imas is None, reason="IMAS-Python is not installed")

# The slices differ in every length, so all but the longest are padded.
SLICES = {
    1.0: {"minor": 0.4, "peak": 4e19, "nodes": (25, 17), "rows": 33},
    2.0: {"minor": 0.5, "peak": 5e19, "nodes": (21, 29), "rows": 31},
    4.0: {"minor": 0.45, "peak": 6e19, "nodes": (33, 35), "rows": 41},
}
SETS = {
    "step-echd": ["--imas", DATA / "step-echd"],
    "d3d-lmode": ["--imas", DATA / "d3d-lmode/D3D_standard_Lmode.json"],
    "iter-hybrid": [
        *("--imas", DATA / "iter-hybrid/ITERhybrid_COCOS17_IDS_ddv4.nc"),
        *("--profiles", DATA / "iter-hybrid/made_up_profiles.csv"),
    ],
}
OUT = "-o", "c.json", "--force"


def equilibrium_of(machine):
    def weber(psi_n):
        return 2 * np.pi * machine.psi(psi_n)

    psi_n = machine.surfaces
    rectangle = {
        "grid_type": {"index": 1},
        "grid": {"dim1": machine.r, "dim2": machine.z},
        "psi": weber(machine.psi_n(machine.r[:, None], machine.z)),
    }
    return {
        "global_quantities": {"ip": machine.current, "magnetic_axis": {"r": 1.7, "z": 0.0}},
        "boundary": {"outline": dict(zip("rz", machine.boundary, strict=True))},
        "profiles_1d": {
            "psi": weber(psi_n),
            "f": machine.f(psi_n),
            "rho_tor_norm": machine.rho(psi_n),
        },
        "profiles_2d": [{"grid_type": {"index": 11}}, rectangle],
    }


def profiles_of(machine):
    psi_n = np.r_[0, machine.surfaces]
    electrons = {
        "density_thermal": machine.density(psi_n),
        "temperature": machine.temperature(psi_n),
    }
    return {"grid": {"rho_tor_norm": np.r_[-0.01, machine.rho(psi_n[1:])]}, "electrons": electrons}


def entry_of(slices=SLICES, sign=1, homogeneous=1):
    machines = [Circles(**shape, psi_sign=sign) for shape in slices.values()]

    def ids(name, fill):
        parts = [fill(machine) for machine in machines]
        if homogeneous:
            return {"time": np.array(list(slices)), name: parts}
        return {name: [part | {"time": time} for part, time in zip(parts, slices, strict=True)]}

    wall = {"r": np.array([1.1, 2.2705, 2.2705, 1.1]), "z": np.array([-0.7, -0.7, 0.7, 0.7])}
    entry = {
        "equilibrium": ids("time_slice", equilibrium_of),
        "core_profiles": ids("profiles_1d", profiles_of),
        "wall": {"description_2d": [{"limiter": {"unit": [{"outline": wall}]}}]},
    }
    for name, one in entry.items():
        one["ids_properties"] = {"homogeneous_time": 2 if name == "wall" else homogeneous}
    return entry


def fill(node, values):
    for name, value in values.items():
        if isinstance(value, dict):
            fill(node[name], value)
        elif isinstance(value, list):
            node[name].resize(len(value))
            for element, one in zip(node[name], value, strict=True):
                fill(element, one)
        else:
            node[name] = value


def store_as_omas(group, values):
    for name, value in values.items() if isinstance(values, dict) else enumerate(values):
        if isinstance(value, dict | list):
            store_as_omas(group.create_group(str(name)), value)
        else:
            group[name] = value


def write(yeecho, entry, container="json", version="4.0.0"):
    path = yeecho.folder / f"entry.{container}"
    if container == "json":
        path.write_text(
            json.dumps({"summary": ['"]\\', np.nan]} | entry, default=np.ndarray.tolist)
        )
    elif container == "h5":
        with h5py.File(path, "w") as file:
            store_as_omas(file, entry)
    else:
        uri = str(path) if container == "nc" else f"imas:hdf5?path={path}"
        with imas.DBEntry(uri, "w", dd_version=version) as file:
            for name, values in entry.items():
                ids = file.factory.new(name)
                fill(ids, values)
                file.put(ids)
    return "import", "--imas", path.name, *OUT


CONTAINERS = ["json", "h5", *(pytest.param(kind, marks=needs_imas) for kind in ("nc", "hdf5"))]


@pytest.mark.parametrize(("version", "sign", "homogeneous"), [("3.39.0", 1, 1), ("4.0.0", -1, 0)])
@pytest.mark.parametrize("container", CONTAINERS)
def test_each_slice_of_each_container(yeecho, container, version, sign, homogeneous):
    words = write(yeecho, entry_of(SLICES, sign, homogeneous), container, version)
    for time, shape in SLICES.items():
        done = yeecho(*words, "--time", time + 0.2)
        assert done.stderr == ""
        assert f"equilibrium at {time:g} s, profiles at {time:g} s" in done.stdout
        Circles(**shape).check(load(yeecho))
        assert load(yeecho)["antenna"]["r_m"] == min(2.27, round(1.8 + shape["minor"], 3))
    yeecho.refuses(*words, saying=["--time", "3 slices, from 1 to 4 s"])
    assert "[other_time]" in yeecho(*words, "--time", 2000).stderr


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_missing_quantity_is_named_with_its_time(yeecho, container):
    entry = entry_of()
    slices = entry["equilibrium"]["time_slice"]
    del slices[0]["profiles_1d"]["f"], slices[1]["profiles_2d"][1]["psi"]
    del entry["core_profiles"]["profiles_1d"][2]["electrons"]["density_thermal"]
    words = write(yeecho, entry, container)
    for time, path in [
        (1, "equilibrium/time_slice(0)/profiles_1d/f"),
        (2, "equilibrium/time_slice(1)/profiles_2d(1)/psi"),
        (4, "core_profiles/profiles_1d(2)/electrons/density"),
    ]:
        yeecho.refuses(*words, "--time", time, saying=[f"at {time} s", f"{path} is missing"])


@needs_imas
def test_any_file_of_an_hdf5_entry_will_do(yeecho):
    write(yeecho, entry_of({2.0: SLICES[2.0]}), "hdf5")
    (yeecho.folder / "entry.hdf5/wall.h5").unlink()  # master.h5 still links to it.
    for name in ("master.h5", "equilibrium.h5", "core_profiles.h5"):
        yeecho("import", "--imas", f"entry.hdf5/{name}", *OUT)
        Circles().check(load(yeecho))


def one_slice():
    entry = entry_of({2.0: SLICES[2.0]})
    return entry, entry["equilibrium"]["time_slice"][0], entry["core_profiles"]["profiles_1d"][0]


@needs_imas
@pytest.mark.parametrize("container", ["nc", "hdf5"])
def test_another_occurrence(yeecho, container):
    entry = one_slice()[0]
    other = entry_of({2.0: SLICES[2.0] | {"peak": 3e19}})["core_profiles"]
    if container == "nc":
        del entry["core_profiles"]
    path = yeecho.folder / write(yeecho, entry, container)[2]
    uri = str(path) if container == "nc" else f"imas:hdf5?path={path}"
    with imas.DBEntry(uri, "a", dd_version="4.0.0") as file:
        ids = file.factory.new("core_profiles")
        fill(ids, other)
        file.put(ids, 1)
    yeecho("import", "--imas", path if container == "nc" else path / "core_profiles_1.h5", *OUT)
    Circles(peak=3e19).check(load(yeecho))


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_map_of_the_total_field_is_taken(yeecho, container):
    entry, equilibrium, _ = one_slice()
    total = equilibrium["profiles_2d"][1]
    part = total | {"psi": 1.05 * total["psi"], "type": {"index": 4}}
    equilibrium["profiles_2d"] = [part, total | {"type": {"index": 0}}]
    yeecho(*write(yeecho, entry, container))
    Circles().check(load(yeecho))
    equilibrium["profiles_2d"] = [part]
    yeecho.refuses(*write(yeecho, entry, container), saying=["psi has no well"])
    del equilibrium["boundary"]
    yeecho.refuses(*write(yeecho, entry, container), saying=["type/index is 4"])


@pytest.mark.parametrize("traced_at", [1, 0.995])
def test_the_newer_names_of_psi(yeecho, traced_at):
    entry, equilibrium, _ = one_slice()
    equilibrium["profiles_1d"] = {k: v[1:-1] for k, v in equilibrium["profiles_1d"].items()}
    equilibrium["global_quantities"]["psi_magnetic_axis"] = 2 * np.pi * Circles().psi(0)
    equilibrium["boundary"]["psi"] = 2 * np.pi * Circles().psi(traced_at)
    equilibrium["boundary"] |= {} if traced_at == 1 else {"psi_norm": traced_at}
    yeecho(*write(yeecho, entry))
    config = load(yeecho)
    assert config["antenna"]["r_m"] - config["source"]["aligned_at_m"] == pytest.approx(2.2)


@pytest.mark.parametrize("toroidal", [False, True])
def test_rho_pol_norm_reaches_outside_the_separatrix(yeecho, toroidal):
    entry, _, profiles = one_slice()
    machine, psi_n = Circles(), np.linspace(0, 1.1, 34) ** 2
    profiles["grid"] = {"rho_pol_norm": np.sqrt(psi_n)}
    profiles["grid"] |= {"rho_tor_norm": machine.rho(psi_n)} if toroidal else {}
    profiles["electrons"] = {"density": machine.density(psi_n), "temperature": 2400 - 1900 * psi_n}
    assert yeecho(*write(yeecho, entry)).stderr == ""
    radii = np.array([2.0, 2.22])
    # Monotone cubics through these rows are right to 1e-4 of the peak.
    assert_close(along(load(yeecho), radii)[0], machine.density(machine.psi_n(radii)), atol=5e15)


@pytest.mark.parametrize("container", CONTAINERS)
def test_validity_and_the_fast_density(yeecho, container):
    entry, _, profiles = one_slice()
    electrons = profiles["electrons"]
    electrons["density_fast"] = 0.25 * electrons["density_thermal"]
    electrons["density_thermal"] *= 0.75
    electrons["temperature_validity"] = -1
    assert "temperature_validity is -1" in yeecho(*write(yeecho, entry, container)).stderr
    Circles().check(load(yeecho))
    electrons["density_validity"] = -2
    yeecho.refuses(*write(yeecho, entry, container), saying=["density_validity is -2"])


def test_a_transposed_psi_without_a_boundary_is_refused(yeecho):
    machine = Circles(nodes=(25, 25))
    machine.z = np.linspace(-1, 1, 25)
    entry, equilibrium, _ = one_slice()
    equilibrium |= equilibrium_of(machine)
    del equilibrium["boundary"]
    assert yeecho(*write(yeecho, entry)).stderr == ""
    equilibrium["profiles_2d"][1]["psi"] = equilibrium["profiles_2d"][1]["psi"].T
    yeecho.refuses(*write(yeecho, entry), saying=["only if it is transposed"])
    for change in (np.array, np.transpose):
        (yeecho.folder / "g").write_text(
            machine.geqdsk(psi=change, boundary=lambda points: points[:0])
        )
        done = yeecho(*write(yeecho, entry), "--equilibrium", "g", status=None)
        assert ("only if it is transposed" in done.stderr) == (change is np.transpose)


@needs_imas
@pytest.mark.parametrize("named", ["", "/master.h5", "/equilibrium.h5"])
def test_no_file_of_an_entry_is_replaced(yeecho, named):
    write(yeecho, one_slice()[0], "hdf5")
    words = "import", "--imas", "entry.hdf5" + named, "--force", "-o"
    yeecho.refuses(*words, "entry.hdf5/core_profiles.h5", saying=["is also the input"])
    yeecho(*words, "entry.hdf5/config.json")


def test_either_part_can_come_from_another_file(yeecho):
    entry = entry_of()
    entry["core_profiles"]["time"] = np.array([1, 2.5, 4])
    entry["equilibrium"]["code"] = {"output_flag": np.array([0, 0, -1])}
    assert "[failed_slice]" in yeecho(*write(yeecho, entry), "--time", 4).stderr
    words = *write(yeecho, entry), "--time", 2
    assert "the equilibrium is at 2 s and the profiles at 2.5 s" in yeecho(*words).stderr
    (yeecho.folder / "g").write_text(Circles(minor=0.45).geqdsk())
    yeecho(*words, "--equilibrium", "g")
    Circles(minor=0.45).check(load(yeecho))
    (yeecho.folder / "p").write_text(Circles(peak=3e19).table("rho_tor_norm"))
    yeecho(*words, "--profiles", "p")
    Circles(peak=3e19).check(load(yeecho))


def test_bad_entries(yeecho):
    def changed(name, change):
        entry = entry_of({2.0: SLICES[2.0]})
        node = entry["equilibrium"]["time_slice"][0]["profiles_2d"][1]
        node = node if name == "psi" else node["grid"]
        node[name] = change(node[name])
        return write(yeecho, entry)

    yeecho.refuses(*changed("psi", np.transpose), saying=["psi", "21 in R by 29 in Z"])
    yeecho.refuses(*changed("dim1", np.square), saying=["dim1", "even steps"])
    words = write(yeecho, {"equilibrium": entry_of()["equilibrium"]})
    assert "no profiles" in yeecho(*words, "--time", 1).stdout
    assert "density_m3" not in load(yeecho)["plasma"]
    (yeecho.folder / "c.json").unlink()
    file = yeecho.folder / "entry.json"
    file.write_text(file.read_text()[:5000])
    yeecho.refuses(*words, saying=["cut short"])
    for text, kind in [('{"grid": {}}', "is JSON, but"), ("1 2 3", "neither HDF5 nor JSON")]:
        file.write_text(text)
        yeecho.refuses(*words, saying=[kind, "OMAS JSON"])
    yeecho.refuses("import", *OUT, saying=["--profiles", "--imas"])
    yeecho(*changed("psi", lambda psi: np.where(psi > 1, np.nan, psi)))
    Circles().check(load(yeecho))


def test_many_slices_need_no_more_memory(yeecho):
    peaks = []
    for count in (1, 1000):
        words = write(yeecho, entry_of(dict.fromkeys(np.arange(count) * 1.0, SLICES[2.0])))
        peaks.append(yeecho.peak_memory(*words, "--time", 0))
    # Only the places of the slices are kept, and the file has 20 MB.
    assert peaks[1] - peaks[0] < 4e6


@needs_data
@pytest.mark.parametrize("mode", ["O", "X"])
@pytest.mark.parametrize("shot", SETS)
def test_real_entries_import_run_and_invert(yeecho, shot, mode):
    done = yeecho("import", *SETS[shot], "--polarization", mode, *OUT)
    assert (done.stderr, "right-hand" in done.stdout) == ("", mode == "X")
    # STEP's psi is rough at its fixed boundary.
    assert_midplane(load(yeecho), shot, 0.01 if shot == "step-echd" else 0.002)
    yeecho("run", "c.json", "--set", "solver=frequency")
    yeecho("analyze", "result.h5", "-o", "a.h5")
    found = yeecho.read("a.h5")
    # The inversion is geometrical optics, which is right to about a vacuum wavelength.
    assert (
        abs(found["profile/x"] - found["profile/x_true"]) < 3e8 / found["profile/frequency"]
    ).all()
