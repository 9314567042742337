"""The installed package must work without the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from latticard.toolchain import peers, tools
from latticard.toolchain.sources import ROOT
from tests.manual.pages import RECIPE_BLOCKS

SOURCE_FOLDERS = ("constraints", "firmware", "pkcs11", "rtl", "sim")
WHERE = "from latticard.toolchain.sources import ROOT; print(ROOT)"


def run(*command, cwd, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_file(wheel):
    tracked = run("git", "ls-files", *SOURCE_FOLDERS, cwd=ROOT).splitlines()
    assert tracked
    with zipfile.ZipFile(wheel) as archive:
        assert {f"latticard/sources/{name}" for name in tracked} <= set(archive.namelist())


def test_the_wheel_builds_a_pkcs11_module_that_starts_its_own_helper(wheel, tmp_path):
    site = tmp_path / 'a "site"'
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps"]
    run(*pip, "--target", site, wheel, cwd=tmp_path)
    said = run(sys.executable, site / "bin/latticard", "pkcs11", cwd=tmp_path, PYTHONPATH=str(site))
    module = said.splitlines()[0]
    assert bytes(site) in Path(module).read_bytes()
    assert "Slot 0" in run("pkcs11-tool", "--module", module, "--list-slots", cwd=tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_install_runs_the_demo_and_a_recipe(source, wheel, tmp_path, monkeypatch):
    scripts = tmp_path / "new environment" / "bin"
    folders = [scripts, peers.AGE.locate().parent, tools.find("verilator").parent]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)), prepend=os.pathsep)
    monkeypatch.setenv("LATTICARD_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "venv", scripts.parent, cwd=tmp_path)
    run("pip", "install", wheel if source == "wheel" else f"git+{ROOT.as_uri()}", cwd=tmp_path)
    assert run("python", "-c", WHERE, cwd=tmp_path).startswith(str(scripts.parent))
    assert "hybrid" in run("latticard", "demo", cwd=tmp_path)

    (tmp_path / "release.tar").write_text("A release.")
    recipe = "".join(
        block
        for name in ("Set up", "Encrypt backups", "The PKCS#11 module")
        for block in RECIPE_BLOCKS[name]
    )
    said = run("bash", "-ec", f"exec <<< 'correct horse'\n{recipe}", cwd=tmp_path)
    assert (tmp_path / "restored.tar").read_text() == "A release."
    assert "backups" in said.partition("Public Key Object")[2]
