import re
import subprocess
import sys
from pathlib import Path

from conftest import RELEASE, ROOT

import moku

EXAMPLE = ROOT / "front/python/examples/connect_four.py"


def python(*arguments):
    ran = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def test_the_wheel_is_installed_and_needs_no_torch():
    assert ROOT not in Path(moku.__file__).parents
    script = (
        "import moku; moku.Player('builtin@9').choose(moku.env('gomoku').game); print(open('/proc/self/maps').read())"
    )
    assert "_moku" in (libraries := python("-c", script)) and "libtorch" not in libraries


def test_the_types_are_those_of_the_native_module():
    assert "Success" in python("-m", "mypy.stubtest", "moku._moku")


def test_the_manual_runs():
    Path("runs").mkdir()
    Path("runs/a").symlink_to(RELEASE / "run")
    names = {}
    for lines in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL):
        exec(lines, names)  # noqa: S102 - the project's own manual
    assert names["result"]["games"] == 20 and Path("tuned.onnx").exists()


def test_the_example_learns():
    assert len(EXAMPLE.read_text().splitlines()) < 100
    output = python(EXAMPLE, "--rounds=3", "--games=2")
    first, *_, last = map(float, re.findall(r"loss ([\d.]+)", output))
    assert last < first and "\ntrained: +" in output
