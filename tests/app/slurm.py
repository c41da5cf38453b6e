"""yeecho-slurm on a cluster that is only a script."""

import os
import subprocess

from program import BINARY, ROOT


def submit_three_shards(
    yeecho, config, output, printed="41;cluster", shards="3", option="--time=5"
):
    """This sbatch runs each job at once, and loses task 1 of the array."""
    sbatch = yeecho.folder / "sbatch"
    sbatch.write_text("""#!/bin/bash
        while [[ $1 == -* ]]; do echo "$1" >>submitted; shift; done
        [[ $2 == --as-shard ]] && tasks="0 2" || tasks=merge
        for task in $tasks; do SLURM_ARRAY_TASK_ID=$task "$@" >&2; done
        echo "$PRINTED"
    """)
    sbatch.chmod(0o755)
    environment = {"YEECHO": str(BINARY), "PRINTED": printed}
    environment["BASH_FUNC_squeue%%"] = "() { [[ $2 == --jobs=41 ]] && echo yeecho-shard; }"
    return subprocess.run(
        [ROOT / "app/sweep/yeecho-slurm", shards, config, output, option, "--", "--backend=cpu"],
        cwd=yeecho.folder,
        env={**os.environ, "PATH": f"{yeecho.folder}:{os.environ['PATH']}", **environment},
        capture_output=True,
        text=True,
        check=True,
    )
