"""Moku built against PyTorch's CUDA wheel."""

import json
import subprocess

import torch
from conftest import MOKU


def test_cuda_is_linked_with_or_without_a_gpu():
    doctor = subprocess.run([MOKU, "doctor", "--json"], capture_output=True, text=True, check=False, env={})
    details = {check["name"]: check["detail"] for check in json.loads(doctor.stdout)["checks"]}
    assert "works, with CUDA" in details["libtorch"]
    # Without the library, libtorch would say that it has no CUDA backend.
    assert ("agreeing with the CPU" if torch.cuda.is_available() else "found no NVIDIA driver") in details["gpu"]
