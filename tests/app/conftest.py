import pytest
from program import Program, pulse


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "long: `./dev long` runs this file, and `./dev test` does not"
    )


@pytest.fixture
def yeecho(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def gpu(tmp_path_factory):
    """Skips without a usable GPU. One that fails its self-test is a fault, so it fails."""
    done = Program(tmp_path_factory.mktemp("gpu"))(
        "check", pulse(), "--backend", "cuda", status=None
    )
    if done.returncode == 1 and "self-test" not in done.stderr:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr
