"""Installs the build of torch that suits this machine, into the Python that runs this file."""

import shutil
import subprocess
import sys

# The release that the figures were measured with. Older Macs and newer Pythons have no build of it.
MEASURED = "2.13.0"
ANY_RELEASE = "torch>=2.6"
CPU_BUILDS = "https://download.pytorch.org/whl/cpu"


def attempts(platform: str, has_gpu: bool) -> list[list[str]]:
    """Arguments for pip, the best first."""
    if platform != "linux" or has_gpu:
        return [[f"torch=={MEASURED}"], [ANY_RELEASE]]
    # On Linux the usual build brings several GB of CUDA libraries. The first attempt finds a mirror's CPU build.
    return [
        [f"torch=={MEASURED}+cpu"],
        [f"torch=={MEASURED}", "--index-url", CPU_BUILDS],
        [ANY_RELEASE, "--index-url", CPU_BUILDS],
    ]


def main() -> None:
    print("Installing torch; this takes a minute or two.", flush=True)
    for arguments in attempts(sys.platform, shutil.which("nvidia-smi") is not None):
        pip = [sys.executable, "-m", "pip", "install", "--no-compile", "--only-binary", ":all:", *arguments]
        done = subprocess.run(pip, capture_output=True, text=True)
        if done.returncode == 0:
            return
    sys.exit(f"{done.stderr}\nNo build of torch could be installed. Tagging needs none; training neural models does.")


if __name__ == "__main__":
    main()
