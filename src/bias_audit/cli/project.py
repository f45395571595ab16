"""Writes a user's project, and keeps it pointing at the installed package."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import yaml

from ..errors import AuditError
from ..files import replacing
from ..layout import PROJECT_FOLDER

_TEMPLATES = Path(__file__).with_name("templates")
_MARK = "# Kept current by `bias-audit refresh`."


def require_free(folder: Path) -> None:
    if taken := [
        n for n in ("dbt_project.yml", "profiles.yml", "packages.yml") if (folder / n).exists()
    ]:
        raise AuditError(f"{folder} already has {', '.join(taken)}. Choose another folder.")


def create_project(folder: Path, variables: dict[str, Any] | None = None) -> None:
    """With no vars, the project runs the demo."""
    require_free(folder)
    project = (_TEMPLATES / "project.yml").read_text(encoding="utf-8")
    if variables:
        stated = yaml.safe_dump(
            {"vars": variables}, allow_unicode=True, sort_keys=False, default_flow_style=None
        )
        project = project[: project.index("\nvars:") + 1] + stated
    files = {
        "dbt_project.yml": project,
        "profiles.yml": (PROJECT_FOLDER / "profiles.yml").read_text(encoding="utf-8"),
        "packages.yml": f"packages:\n  - {_package_entry()}\n",
    }
    if not (folder / ".gitignore").exists():
        files[".gitignore"] = (
            "output/\ntarget/\nlogs/\ndbt_packages/\npackage-lock.yml\n.user.yml\nmetastore_db/\nspark-warehouse/\n"
        )
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    link_package(folder)


def refresh_command(folder: Path) -> str:
    """As it would be typed. A name that starts with a dash would pass for a flag."""
    words = ["bias-audit", "refresh", f"./{folder}" if str(folder)[0] == "-" else str(folder)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def link_package(folder: Path) -> None:
    """Follow an upgrade or a move of the package. Projects that `init` did not write are left alone."""
    listing = folder / "packages.yml"
    text = listing.read_text(encoding="utf-8") if listing.exists() else ""
    if _MARK not in text:
        return
    repaired = re.sub(f"local: .*{re.escape(_MARK)}", lambda _: _package_entry(), text)
    if repaired != text:
        with replacing(listing) as partial:
            partial.write_text(repaired, encoding="utf-8")
    link = folder / "dbt_packages" / "bias_audit"
    if link.resolve() == PROJECT_FOLDER:
        return
    link.parent.mkdir(exist_ok=True)
    if link.is_symlink():
        link.unlink()
    elif link.exists():
        shutil.rmtree(link)
    try:
        link.symlink_to(PROJECT_FOLDER, target_is_directory=True)
    except OSError:
        if os.name != "nt":
            raise
        shutil.copytree(PROJECT_FOLDER, link)  # Windows allows links only to administrators.


def _package_entry() -> str:
    return f"local: {json.dumps(str(PROJECT_FOLDER), ensure_ascii=False)}  {_MARK}"
