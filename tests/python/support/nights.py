"""A project that `init` wrote, whose served lists change from night to night."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import yaml

from . import refreshes
from .builds import BIN, Build, run, write_csv

USERS = 400
_STOPPED = """
import os, runpy, sys
module, name, stopping_event, *sys.argv[1:] = sys.argv[1:]

def stop_at(event, arguments):
    if event == stopping_event and any(str(a).endswith(name) for a in arguments[:2]):
        os._exit(9)

sys.addaudithook(stop_at)
runpy.run_module(module)["main"](sys.argv[1:])
"""


class Nights(Build):
    def __init__(self, folder, uses_dbt=False):
        super().__init__(folder)
        self.uses_dbt = uses_dbt
        self.program = [BIN / "bias-audit"] if uses_dbt else refreshes.AS_A_PROCESS
        self.initialised()
        # Everyone chose five items of A and five of B.
        events = [
            [user, f"{category}{n}"] for user in range(USERS) for category in "AB" for n in range(5)
        ]
        items = [[f"{category}{n}", category] for category in "AB" for n in range(10)]
        write_csv(folder / "interactions.csv", ["user_id", "item_id"], events)
        write_csv(folder / "items.csv", ["item_id", "category"], items)
        inputs = {
            name: {"path": f"{name}.csv"} for name in ("interactions", "items", "served_lists")
        }
        project = yaml.safe_load((folder / "dbt_project.yml").read_bytes())
        project["vars"]["audit_inputs"] = inputs
        (folder / "dbt_project.yml").write_text(yaml.safe_dump(project))

    def with_two_tastes(self):
        """Half of the users chose only A, and half only B."""
        events = [[user, f"{'AB'[user % 2]}{n}"] for user in range(USERS) for n in range(10)]
        write_csv(self.folder / "interactions.csv", ["user_id", "item_id"], events)
        return self

    def serve(self, share_of_a, users=USERS):
        is_a = np.random.default_rng(0).random((users, 10)) < share_of_a
        rows = [
            [user, f"{'BA'[int(is_a[user, n])]}{n}", n + 1]
            for user in range(users)
            for n in range(10)
        ]
        write_csv(self.folder / "served_lists.csv", ["user_id", "item_id", "rank"], rows)
        return self

    def refresh(self, expect=0):
        if self.uses_dbt:
            return run(
                [*self.program, "refresh", self.folder], expect=expect, **refreshes.ENVIRONMENT
            )
        return refreshes.command("refresh", self.folder, expect=expect)

    def stop_before(self, name, action="rename"):
        """Runs a refresh that dies as it is about to rename or remove this file."""
        module = "bias_audit.cli.main" if self.uses_dbt else "support.refreshes"
        arguments = [module, f"/output/{name}", f"os.{action}", "refresh", self.folder]
        run([sys.executable, "-c", _STOPPED, *arguments], expect=9, **refreshes.ENVIRONMENT)

    def command(self, *arguments, expect=0):
        return refreshes.command(*arguments, cwd=self.folder, expect=expect)

    def start(self, paused_at=None):
        """Starts a refresh, and freezes it once the named file appears."""
        environment = {**os.environ, **refreshes.ENVIRONMENT}
        command = [*self.program, "refresh", self.folder]
        if paused_at:
            (self.output / paused_at).unlink(missing_ok=True)
        process = subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        if paused_at:
            while not (self.output / paused_at).exists():
                assert process.poll() is None
                time.sleep(0.005)
            process.send_signal(signal.SIGSTOP)
        return process

    @staticmethod
    def kill(process):
        process.send_signal(signal.SIGKILL)
        process.wait()

    def run_ids(self):
        """Also checks that the audit is whole, and that each run has its two cells exactly once."""
        runs = [
            run_id for (run_id,) in self.values("select run_id from audit_runs order by run_at")
        ]
        assert len(set(runs)) == len(runs)
        assert dict(
            self.values("select run_id, count(*) from audit_history group by 1")
        ) == dict.fromkeys(runs, 2)
        assert self.value("select count(*) from bias_disparity") == 2
        assert json.loads((self.output / "findings.json").read_bytes())["run_id"] in runs
        assert self.page.rstrip().endswith("</html>")
        return runs

    def statuses(self):
        return dict(self.values("select category, status from findings"))
