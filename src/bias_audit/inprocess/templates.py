"""The part of dbt's Jinja that the project uses."""

import datetime
import hashlib
import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any, NoReturn

import jinja2
from jinja2 import Environment, FileSystemBytecodeCache, Template
from jinja2.bccache import Bucket

from ..errors import AuditError
from ..workspace import cache_folder

_ENVIRONMENT = Environment(extensions=["jinja2.ext.do"], optimized=False)


@lru_cache(maxsize=512)
def _compile(source: str) -> Template:
    """Compiling takes as long as a small audit, so the code is kept under its text's hash if it can be."""
    folder = cache_folder()
    if folder is None:
        return Template.from_code(_ENVIRONMENT, _ENVIRONMENT.compile(source), {})
    cache = FileSystemBytecodeCache(str(folder / "templates"))
    key = cache.get_cache_key(f"{jinja2.__version__} {sys.version} {source}")
    bucket = Bucket(_ENVIRONMENT, key, cache.get_source_checksum(source))
    with suppress(Exception):  # Unpickling a damaged file can raise anything.
        cache.load_bytecode(bucket)
    if not isinstance(bucket.code, CodeType):
        bucket.code = _ENVIRONMENT.compile(source)
        with suppress(OSError):
            Path(cache.directory).mkdir(mode=0o700, exist_ok=True)
            cache.set_bucket(bucket)
    return Template.from_code(_ENVIRONMENT, bucket.code, {})


class _Return(Exception):
    pass


def _return(value: Any) -> NoReturn:
    raise _Return(value)


def _stop(message: str) -> NoReturn:
    raise AuditError(message)


_FUNCTIONS = {
    **_ENVIRONMENT.globals,
    "return": _return,
    "exceptions": SimpleNamespace(raise_compiler_error=_stop),
    "modules": SimpleNamespace(re=re, datetime=datetime),
    "tojson": lambda value, sort_keys=False: json.dumps(value, sort_keys=sort_keys),
    "fromjson": json.loads,
    "local_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
}


class Templates(dict[str, Any]):
    """The names that templates see. A macro is compiled when it is first called."""

    def __init__(self, macros: dict[str, str], **names: Any) -> None:
        super().__init__(_FUNCTIONS)
        self.update({name: self._macro(name, source) for name, source in macros.items()})
        self.update(names, bias_audit=self)

    def render(self, source: str) -> str:
        return str(_compile(source).make_module(self, shared=True))

    def _macro(self, name: str, source: str) -> Callable[..., Any]:
        loaded: list[Callable[..., Any]] = []

        def call(*arguments: Any, **keywords: Any) -> Any:
            if not loaded:
                # Renamed, so that a macro that calls itself comes back through here, as return() needs.
                module = _compile(source.replace(f"macro {name}(", "macro own(", 1)).make_module(
                    self, shared=True
                )
                loaded.append(vars(module)["own"])
            try:
                return loaded[0](*arguments, **keywords)
            except _Return as result:
                return result.args[0]

        return call
