"""Where the dbt project lies: inside the installed package, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
PROJECT_FOLDER = _PACKAGE if (_PACKAGE / "dbt_project.yml").exists() else _PACKAGE.parents[1]


def is_public(model: str) -> bool:
    """By the name, as the macro is_public() does, since a host can change a model's `access`."""
    return "audit__" not in model
