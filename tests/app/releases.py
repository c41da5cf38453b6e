"""The frozen material of releases 0.1.0 and 0.2.0, and how to run their configs."""

from pathlib import Path

FROZEN = Path(__file__).resolve().with_name("released")
CASES = FROZEN / "cases"


def simulate(yeecho, config, output, *options):
    """Runs a config file, as a sweep if it describes one."""
    command = "sweep" if '"sweep"' in config.read_text() else "run"
    yeecho(command, config, "-o", output, *options)
    return yeecho.read(output)
