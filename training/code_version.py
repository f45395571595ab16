"""Fingerprints the code behind a recommender, so that editing it retrains."""

import hashlib
import sys
from importlib import import_module
from importlib.metadata import packages_distributions, version
from modulefinder import ModuleFinder
from pathlib import Path

from .recommenders import BUILT_IN, recommender_class

# By their modules, since RecTools brings `implicit` under another name.
_LIBRARIES = ("numpy", "scipy", "numba", "implicit")


def code_fingerprint(type_name: str) -> str:
    files = set(Path(__file__).parent.rglob("*.py"))
    versions = {(name, import_module(name).__version__) for name in _LIBRARIES}
    if type_name not in BUILT_IN:
        for name in {type_name.partition(":")[0], recommender_class(type_name).__module__}:
            files |= _source_files(name)
            libraries = packages_distributions().get(name.partition(".")[0], [])
            versions |= {(library, version(library)) for library in libraries}
    digest = hashlib.sha256(repr(sorted(versions)).encode())
    for file_digest in sorted(hashlib.sha256(file.read_bytes()).digest() for file in files):
        digest.update(file_digest)
    return digest.hexdigest()


def _source_files(module_name: str) -> set[Path]:
    """The module's whole package, and whatever it imports from the folder that holds it."""
    top = sys.modules[module_name.partition(".")[0]]
    if not Path(getattr(top, "__file__", None) or "").is_file() and not hasattr(top, "__path__"):
        return set()  # A class from a notebook. Only a call can name it, and a call keeps no cache.
    tops = [Path(place) for place in getattr(top, "__path__", None) or [str(top.__file__)]]
    files = {
        file for place in tops for file in ([place] if place.is_file() else place.rglob("*.py"))
    }
    if tops[0].parent.name not in ("site-packages", "dist-packages"):
        for file in list(files):
            finder = ModuleFinder(path=[str(tops[0].parent)])
            try:
                finder.run_script(str(file))
            except (ImportError, SyntaxError, AttributeError):
                continue  # The finder trips on namespace packages; their files are counted above.
            finally:
                found = (getattr(module, "__file__", None) for module in finder.modules.values())
                files |= {Path(name) for name in found if name}
    return files
