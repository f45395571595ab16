"""Where the dbt project lies: inside the installed package, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
PROJECT_FOLDER = _PACKAGE if (_PACKAGE / "dbt_project.yml").exists() else _PACKAGE.parents[1]
