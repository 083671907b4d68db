"""Moku built against PyTorch's CUDA wheel, and the manual's lines for that PyTorch."""

import json
import re
import subprocess

import pytest
import torch
from conftest import MOKU, ROOT, moku

SETTINGS = """
network = { family = "residual", blocks = 2 }
training = { batch_size = 16, reuse = 6 }
evaluation = { games = 2, simulations = 2 }
"""


def test_cuda_is_linked_with_or_without_a_gpu():
    doctor = subprocess.run([MOKU, "doctor", "--json"], capture_output=True, text=True, check=False, env={})
    details = {check["name"]: check["detail"] for check in json.loads(doctor.stdout)["checks"]}
    assert "works, with CUDA" in details["libtorch"]
    # Without the library, libtorch would say that it has no CUDA backend.
    assert ("agreeing with the CPU" if torch.cuda.is_available() else "found no NVIDIA driver") in details["gpu"]


def test_the_manuals_network_is_mokus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.toml").write_text(SETTINGS)
    moku(
        "train",
        "--game=connect-four",
        "--run=runs/a",
        "--games=100",
        "--config=small.toml",
        "--device=cpu",
        "--threads=1",
        "--seed=1",
    )
    moku("samples", "--run=runs/a", "--out=samples.npz")
    (lines,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/gpu-and-cluster.md").read_text(), re.DOTALL)
    names = {}
    exec(lines, names)  # noqa: S102 - the project's own manual
    assert 0 < names["loss"] < torch.tensor(7.0).log()

    # Some position of the samples with a single stone, against the priors of Moku's own inference.
    planes = names["planes"]
    row = (planes[:, [0, 3]].sum((1, 2, 3)) == 1).nonzero()[0].item()
    column = "abcdefg"[planes[row, 3].nonzero()[0, 1]]
    legal = torch.tensor(names["samples"]["legal"][row])
    ours = names["network"](planes[row : row + 1])[0][0].masked_fill(legal == 0, -1e4).softmax(0)
    moves = moku("analyze", "--game=connect-four", f"--moves={column}1", "--player=runs/a@2000", "--top=7")["moves"]
    priors = {"abcdefg".index(move["move"][0]) + 7 * (int(move["move"][1]) - 1): move["prior"] for move in moves}
    assert list(priors.values()) == pytest.approx(ours[list(priors)].tolist(), rel=0.03)
    assert max(priors.values()) > 1.1 * min(priors.values()), "a flat policy would not pass"
