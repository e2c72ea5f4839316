#!/usr/bin/env python3
"""Run the commands of docs/guides in a copy of the repository.

Each ```sh block must succeed, or exit with N if it opens with ```sh exit=N.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```sh(?: exit=(\d+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def copy_repository(copy: Path) -> None:
    listing = ["git", "-C", str(ROOT), "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, text=True).split("\0")[:-1]:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)


def script(guide: Path) -> str:
    """The blocks as one shell script, so that a `cd` carries over."""
    blocks = BLOCK.findall(guide.read_text())
    if not blocks:
        sys.exit(f"{guide} has no commands")
    expecting = "code=0; (\n{}) || code=$?; test $code = {}\n"
    return "".join(expecting.format(text, code) if code else text for code, text in blocks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/gridbench")
    parser.add_argument("guides", type=Path, nargs="*", default=sorted(ROOT.glob("docs/guides/*.md")))
    options = parser.parse_args()
    path = f"{options.binary.resolve().parent}{os.pathsep}{os.environ['PATH']}"
    # Sharing the target folder spares a second build of every dependency.
    environment = {"CARGO_TARGET_DIR": str(ROOT / "target"), **os.environ, "PATH": path}
    for guide in options.guides:
        with tempfile.TemporaryDirectory() as copy:
            copy_repository(Path(copy))
            if subprocess.run(["bash", "-exc", script(guide)], cwd=copy, env=environment).returncode:
                sys.exit(f"the commands of {guide} failed")
    print(f"{len(options.guides)} passed, 0 failed")


if __name__ == "__main__":
    main()
