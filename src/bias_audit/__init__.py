"""Shows whether a recommender gives each group of users what that group likes.

The public names are `audit`, `open`, `demo_data`, `Result`, `Repair` and `AuditError`, and those in
`training.protocol`. Every other name is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import AuditError
from .layout import PROJECT_FOLDER

if TYPE_CHECKING:
    from .api.call import audit
    from .api.call import open as open
    from .api.demo import demo_data
    from .api.result import Result
    from .repair.serving import Repair

__version__ = "0.2.0"
__all__ = [
    "AuditError",
    "Repair",
    "Result",
    "audit",
    "demo_data",
]  # Not `open`, which would hide Python's own.

# In a checkout, training/ and reports/ lie beside the models. A wheel has them in the package.
if str(PROJECT_FOLDER) not in __path__:
    __path__.append(str(PROJECT_FOLDER))


def __getattr__(name: str) -> object:
    """DuckDB and the rest load on first use, so that importing the package is instant."""
    modules = {
        "audit": "api.call",
        "open": "api.call",
        "Result": "api.result",
        "demo_data": "api.demo",
        "Repair": "repair.serving",
    }
    if name in modules:
        return getattr(import_module(f".{modules[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "open", "__version__"]
