"""Parses the command line. Heavy imports wait, so that --help and --version answer at once."""

import argparse
import sys
import traceback
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import AuditError
from ..files import local_path
from ..terminal import say, while_read

COULD_NOT_RUN = 2
_EXIT_CODES = "Exits 0 within policy, 1 on a policy breach, and 2 when the audit could not run."


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return _run(options)
    except (AuditError, OSError) as error:
        say(f"bias-audit: {error}", sys.stderr)
    except KeyboardInterrupt:
        say("bias-audit: interrupted.", sys.stderr)
    except Exception:  # Python's own exit code, 1, would read as a policy breach.
        say(traceback.format_exc(), sys.stderr)
    return COULD_NOT_RUN


def _run(options: argparse.Namespace) -> int:
    if options.command == "check":
        from .check import check

        return check(options)
    folder = local_path(options.folder).resolve()
    if options.command == "init":
        from .project import create_project, refresh_command

        create_project(folder)
        hint = f"Run its demo with: {refresh_command(local_path(options.folder))}"
        say(f"Wrote a project in {folder}. {hint}", sys.stdout)
        return 0
    if options.command == "query":
        from .query import print_query

        with while_read(sys.stdout):
            print_query(options.sql, folder, options.format)
        return 0
    if options.command == "accept":
        from .accept import accept

        accept(options, folder)
        return 0
    from .refresh import refresh

    return refresh(folder, options.target, options.vars, options.verbose)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bias-audit",
        description="Shows whether a recommender gives each group of users what that group likes.",
    )
    parser.add_argument("--version", action="version", version=f"bias-audit {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    _add_check(commands)
    init = commands.add_parser("init", help="write a small dbt project that runs the demo")
    init.add_argument("folder", metavar="DIR", type=Path)

    refresh = commands.add_parser(
        "refresh",
        help="build and publish the audit",
        epilog=_EXIT_CODES,
    )
    refresh.add_argument("--target", help="a target in profiles.yml, such as spark or postgres")
    refresh.add_argument("--vars", metavar="YAML", help="settings that replace the project's")
    refresh.add_argument("--verbose", action="store_true", help="show dbt's own output")

    query = commands.add_parser("query", help="run SQL on the published audit")
    query.add_argument("sql", metavar="SQL")
    query.add_argument(
        "--format", choices=["table", "csv", "json", "latex", "markdown"], default="table"
    )

    for command in (refresh, query, _add_accept(commands)):
        command.add_argument(
            "folder",
            metavar="DIR",
            type=Path,
            nargs="?",
            default=Path(),
            help="the project (default: here)",
        )
    return parser


def _add_accept(commands: Any) -> Any:
    accept = commands.add_parser("accept", help="record findings of the last run in accepted.yml")
    accept.add_argument(
        "--all",
        action="store_true",
        help="every open finding, and check of the system, as a baseline",
    )
    accept.add_argument(
        "--check", metavar="NAME", help="a check or caveat, such as taste_slope, and no finding"
    )
    accept.add_argument("--story", metavar="ID", help="the findings of this story")
    for name in ("experiment", "algorithm", "group-attribute", "user-group", "category"):
        accept.add_argument(f"--{name}", metavar="NAME", help="only the findings that have this")
    accept.add_argument("--reason", metavar="TEXT", required=True)
    accept.add_argument(
        "--expires", metavar="DATE", required=True, help="a last day, or days such as 30d"
    )
    return accept


def _add_check(commands: Any) -> None:
    check = commands.add_parser(
        "check", help="audit files at once, with no project", epilog=_EXIT_CODES
    )
    for name, columns in {
        "interactions": "user_id and item_id; not needed against the catalogue or a target",
        "items": "item_id and category",
        "served-lists": "user_id, item_id, and rank or score; or a list for each user",
        "users": "user_id and the attributes to group by",
    }.items():
        check.add_argument(
            f"--{name}",
            metavar="FILE",
            nargs="+",
            action="extend",
            required=name in ("items", "served-lists"),
            help=columns,
        )
    for flag, metavar, text in (
        ("--group", "NAME", "an attribute to group users by"),
        ("--column", "OURS=YOURS", "such as item_id=sku, for every file that has the column"),
        (
            "--set",
            "KEY=VALUE",
            "such as list_length=20, policy.tolerance=0.2 or items.encoding=shift_jis",
        ),
    ):
        check.add_argument(
            flag, metavar=metavar, action="append", default=[], help=f"{text}; may be repeated"
        )
    check.add_argument(
        "--accepted", metavar="FILE", type=Path, help="a project's accepted.yml, to honour"
    )
    check.add_argument(
        "--repair",
        metavar="FILE",
        type=Path,
        help="repair the lists and audit those; if they pass, write the file that serves them",
    )
    check.add_argument(
        "--repair-algorithm", metavar="NAME", help="which to repair, if the lists have several"
    )
    check.add_argument("--report", metavar="FILE", type=Path, help="write the HTML report")
    check.add_argument("--format", choices=["table", "brief", "json", "markdown"], default="table")
    check.add_argument(
        "--write-project",
        metavar="DIR",
        type=Path,
        help="write the project that repeats this audit",
    )
