"""The programs that come from the system's packages, and how a user gets each one."""

import shutil
import sys

from pqsample_gateware.spec.errors import ToolError

# Installer, and the command that takes a package's name.
_INSTALLERS = {
    "apt-get": "sudo apt-get install",
    "dnf": "sudo dnf install",
    "pacman": "sudo pacman -S",
    "brew": "brew install",
}
# Where a package is not named as its program in lower case.
_PACKAGES = {
    ("g++", "dnf"): "gcc-c++",
    ("g++", "pacman"): "gcc",
    ("openFPGALoader", "dnf"): "openFPGALoader",
}


def install_command(program: str) -> str:
    """What installs ``program`` on this machine."""
    if sys.platform == "darwin":
        if program in ("make", "g++"):
            return "xcode-select --install"
        installer = "brew"
    else:
        installer = next((name for name in _INSTALLERS if shutil.which(name)), "apt-get")
    return f"{_INSTALLERS[installer]} {_PACKAGES.get((program, installer), program.lower())}"


def require(program: str) -> str:
    """The path of ``program``."""
    path = shutil.which(program)
    if path is None:
        raise ToolError(f"{program} is not installed; run `{install_command(program)}`")
    return path
