"""The IDL wrapper, under GDL. GDL exits with 0 after an error, so its output is the evidence."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from library import GDL, LIBRARY, MIXED, PREFIX, ROUNDING, assert_fields_match, needs_library
from program import ROOT, assert_close, cw

pytestmark = [
    needs_library,
    pytest.mark.skipif(not shutil.which("gdl"), reason="GDL (gnudatalanguage) is not installed"),
]


def gdl(folder, body, typed=""):
    """Types lines at the prompt, then runs the body as a procedure, which must reach its end."""
    (folder / "trial.pro").write_text(f"pro trial\n{body}\nprint, 'reached the end'\nend\n")
    done = subprocess.run(
        GDL,
        input=f"!path = '{PREFIX}/share/yeecho/idl:' + !path\n{typed}\ntrial\nexit\n",
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        check=True,
    )
    assert "reached the end" in done.stdout, done.stdout
    return done.stdout


def create(config):
    return f"sim = obj_new('yeecho', '{json.dumps(config)}', backend='cpu', threads=1)"


def test_fields_equal_the_programs(yeecho):
    yeecho("run", MIXED)
    gdl(
        yeecho.folder,
        f"""{create(MIXED)}
        sim->advance, 100
        sim->get_fields, e, b
        sim->set_fields, e, b
        sim->set_density, sim->read('plasma/density')
        info = sim->info()
        sim->advance, round((4d-10 - info.time) / info.dt)
        sim->get_fields, e, b
        openw, 1, 'fields' & writeu, 1, e, b & close, 1
        obj_destroy, sim""",
    )
    fields = np.fromfile(yeecho.folder / "fields").reshape(-1, 3)
    assert_fields_match(fields[:751], fields[751:], yeecho.read())


def test_receiver_equals_the_programs(yeecho):
    config = cw(plasma={"max_density_m3": 4e19})
    yeecho("run", config)
    gdl(
        yeecho.folder,
        f"""{create(config)}
        if n_elements(sim->read('receiver/co_im')) ne 0 then return
        sim->advance
        openw, 1, 'signal' & writeu, 1, (sim->read('receiver/co_im'))[*, 1] & close, 1""",
    )
    signal = np.fromfile(yeecho.folder / "signal")
    assert_close(signal, yeecho.read()["receiver/co_im"][1], rtol=0, atol=ROUNDING)


def test_mistakes_are_errors_with_a_message(tmp_path):
    def raw(entry, arguments):
        return f"sim->check, call_external('{LIBRARY}', 'yeecho_idl_{entry}', {arguments})"

    mistakes = {
        "sim->set_density, fltarr(10)": "density: has 10 values; give 751",
        "sim->set_fields, dblarr(3, 751), dblarr(3, 7)": "bxyz: has 21 values",
        "sim->set_fields, dblarr(751, 3), dblarr(750, 3)": "transpose",
        raw("get_fields", "1L, dblarr(3), 3LL, dblarr(3), 3LL"): "exyz: has 3 values",
        raw("advance", "1L"): "takes 3 arguments, and got 1",
        "other = obj_new('yeecho', '{}')": "plasma",
        raw("destroy", "1L") + " & sim->advance, 1": "1 has been destroyed",
    }
    typed = [create(MIXED), *(f"{mistake}\nretall" for mistake in mistakes)]
    output = gdl(tmp_path, "", "\n".join(typed))
    for saying in mistakes.values():
        assert re.search(f"{saying}.*\n% (Error occurred|Execution halted) at", output), output


def test_a_mistake_leaves_the_user_at_their_own_prompt(tmp_path):
    mistakes = [
        "sim->set_density, fltarr(10)",
        "sim->set_fields, dblarr(751, 3), dblarr(750, 3)",
        "sim->advance, -1",
        "print, sim->read('nothing')",
        "other = obj_new('yeecho', '{}')",
    ]
    look = "print, 'cells=', strtrim((sim->info()).cells, 2)"
    output = gdl(tmp_path, "", "\n".join([create(MIXED), *(f"{m}\n{look}" for m in mistakes)]))
    assert output.count("cells=751") == len(mistakes), output


def test_the_manuals_example(tmp_path):
    shutil.copy(ROOT / "configs/pedestal.json", tmp_path)
    (example,) = re.findall(r"```idl\n(.*?)```", (ROOT / "docs/programming.md").read_text(), re.S)
    assert "warning" not in gdl(tmp_path, example)
