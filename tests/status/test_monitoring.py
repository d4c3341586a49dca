"""Monitoring: a real server's figures, the timer's service and the alert rules."""

import json
import os
import re
import shlex
from contextlib import ExitStack

from support.commands import BUILD, MIB, TOP, need, run, running, tool, tool_json
from support.launching import public_launcher
from support.machine import need_staging
from support.monitoring import promtool
from support.witness import parse_smaps, smaps_of

MONITORING = TOP / "tools/programs/status/monitoring"
RULES = MONITORING / "alerts.yml"


def test_healthy_postgresql_with_fifty_connections(postgres):
    need_staging()
    launcher = public_launcher(), "--tmpfs", "--heap", "--shared", *postgres.user_option
    query = "select count(*) from pg_attribute;\n"
    psql = postgres.bin / "psql", "-At"
    with postgres.serving("postgres", {}, launcher=launcher) as server, ExitStack() as clients:
        for _ in range(50):
            clients.enter_context(running(*psql, env=postgres.env, greeting=query))
        pids = server, *run("pgrep", "-P", server).stdout.split()
        (unit,) = tool_json("status", "--by=unit", *pids)["units"]
        shared = [m for pid in pids for m in parse_smaps(smaps_of(pid)) if m.access == "rw-s"]
    assert unit["read_processes"] > 50
    most_in_one_process = max(m.sizes["Rss"] for m in shared)
    assert most_in_one_process <= unit["shared"]["bytes"] <= max(m.end - m.start for m in shared)
    assert unit["shared"]["huge_bytes"] > 0.8 * unit["shared"]["bytes"]
    assert unit["code"]["huge_bytes"] > 0
    assert [unit[memory]["missing_bytes"] for memory in ("code", "heap", "shared")] == [0, 0, 0]


def test_metrics_of_each_process():
    text = run(tool("status"), "--format=prometheus", os.getpid()).stdout
    assert "hugealign_heap_bytes" in text
    promtool("check", "metrics", input=text)


def test_units_are_valid():
    need("systemd-analyze")
    done = run("systemd-analyze", "verify", "--man=no", *MONITORING.glob("hugealign-status.*"))
    assert "hugealign-status" not in done.stderr


def test_commands_of_the_service_write_the_file(tmp_path):
    (tmp_path / "precious").write_text("kept")
    for name in "hugealign.new", "hugealign.prom":
        (tmp_path / name).symlink_to("precious")
    unit = (MONITORING / "hugealign-status.service").read_text()
    for command in re.findall(r"^ExecStart=(.*)", unit, re.M):
        run(*shlex.split(command), cwd=tmp_path, env={"PATH": f"{BUILD}/tools:/usr/bin:/bin"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hugealign.prom", "precious"]
    assert (tmp_path / "precious").read_text() == "kept"
    text = (tmp_path / "hugealign.prom").read_text()
    promtool("check", "metrics", input=text)
    for metric in set(re.findall(r"hugealign_\w+", RULES.read_text())):
        assert f"\n{metric}{{" in text


def test_alerts(tmp_path):
    promtool("check", "rules", RULES)
    values = {'node_textfile_mtime_seconds{file="/var/lib/hugealign.prom"}': 20 * 60}
    for unit, huge, missing, unreadable, enabled in [
        ("healthy", 500, 0, 0, 1),
        ("some-split", 500, 100, 0, 1),
        ("stopped", 0, 0, 0, 1),
        ("lacking", 2, 100, 0, 1),
        ("closed", 0, 0, 3, 1),
        ("closed-and-not-ours", 0, 0, 3, 0),
    ]:
        values |= {
            f'hugealign_unit_huge_bytes{{unit="{unit}",memory="heap"}}': huge * MIB,
            f'hugealign_unit_missing_bytes{{unit="{unit}",memory="heap"}}': missing * MIB,
            f'hugealign_unit_processes{{unit="{unit}",state="unreadable"}}': unreadable,
            f'hugealign_unit_enabled{{unit="{unit}"}}': enabled,
        }
    lasting = [
        '{alertname="HugePagesMissing",unit="lacking"}',
        '{alertname="HugePagesUnreadable",unit="closed"}',
    ]
    firing = {"10m": [], "40m": lasting, "55m": [*lasting, '{alertname="HugePagesMetricsStale"}']}
    test = {
        "interval": "1m",
        "input_series": [{"series": s, "values": f"{v}+0x60"} for s, v in values.items()],
        "promql_expr_test": [
            {
                "expr": 'count by (alertname, unit) (ALERTS{alertstate="firing"})',
                "eval_time": time,
                "exp_samples": [{"labels": labels, "value": 1} for labels in alerts],
            }
            for time, alerts in firing.items()
        ],
    }
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": [test]}))
    promtool("test", "rules", tmp_path / "test.yml")
