"""A real nix, offline and with a store of its own, on a copy of the tracked files."""

import ast
import json
import os
import shutil
import subprocess
from functools import cached_property
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STAND_INS = Path(__file__).with_name("stand-ins")
# Without a registry or a substituter, and with every input at hand, nix has nothing to ask the network.
SETTINGS = """
experimental-features = nix-command flakes
flake-registry =
substituters =
build-users-group =
allow-import-from-derivation = false
"""


def source_files():
    """What nix takes as the flake: the tracked files, or outside a checkout all but the hidden ones."""
    if (ROOT / ".git").exists() and shutil.which("git"):
        return subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    return [path.relative_to(ROOT) for top in ROOT.glob("[!.]*") for path in (top, *top.rglob("*"))]


class Flake:
    def __init__(self, nix, scratch):
        self._nix, self._scratch = nix, scratch
        self.folder, self.store = scratch / "flake", scratch / "store"
        for name in source_files():
            if (ROOT / name).is_file():
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.folder / name)

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def nix(self, *arguments, stand_ins=True):
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": self._scratch,
            "NIX_CONF_DIR": self._scratch,
            "NIX_CONFIG": SETTINGS,
            "NIX_REMOTE": "local",
            "NIX_STORE_DIR": self.store,
            "NIX_STATE_DIR": self._scratch / "state",
            "NIX_LOG_DIR": self._scratch / "log",
        }
        command = [self._nix, *arguments, "--offline"]
        if stand_ins:
            command += ["--override-input", "openxc7", f"path:{STAND_INS / 'openxc7'}"]
            command += ["--override-input", "openxc7/nixpkgs", f"path:{STAND_INS / 'nixpkgs'}"]
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120
        )

    def evaluate(self, *arguments):
        done = self.nix("eval", "--json", *arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def check(self):
        return self.nix("flake", "check", "--all-systems", "--no-build", "path:.")

    @cached_property
    def derivations(self):
        """The path of each output's derivation, by kind, system and name."""
        paths = "builtins.mapAttrs (_: builtins.mapAttrs (_: each: each.drvPath))"
        kinds = ("checks", "devShells", "packages")
        return {kind: self.evaluate(f"path:.#{kind}", "--apply", paths) for kind in kinds}

    def closure(self, path):
        """The variables of a derivation and of all that it needs, by path. Its own come first."""
        found, pending = {}, [path]
        while pending:
            if (path := pending.pop()) not in found:
                _, inputs, *_, variables = ast.literal_eval(Path(path).read_text().removeprefix("Derive"))
                found[path] = dict(variables)
                pending += [name for name, _ in inputs]
        return found


@pytest.fixture(scope="session")
def nix():
    """PQSAMPLE_NIX names the program, and then the tests fail rather than skip if it is not there."""
    program = os.environ.get("PQSAMPLE_NIX") or shutil.which("nix")
    if not program:
        pytest.skip("nix is not installed; .ci/nix fetches one and runs these tests")
    return program


def _copy(nix, folders):
    scratch = folders.mktemp("nix").resolve()
    yield Flake(nix, scratch)
    for folder, _, _ in os.walk(scratch):  # The store is read-only.
        Path(folder).chmod(0o700)
    shutil.rmtree(scratch)


@pytest.fixture(scope="session")
def flake(nix, tmp_path_factory):
    """The flake as it is. Not to be edited."""
    yield from _copy(nix, tmp_path_factory)


@pytest.fixture
def draft(nix, tmp_path_factory):
    """A copy that a test may edit."""
    yield from _copy(nix, tmp_path_factory)
