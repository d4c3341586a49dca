"""The steps of the GitHub action and of the GitLab template, run as their runners would."""

import shutil
from xml.etree import ElementTree

import pytest

from support.commands import INPUTS, TOP, need, need_file, run
from support.programs import link

yaml = pytest.importorskip("yaml")
CI = TOP / "tools/integrations/ci"
BARE = {"PATH": "/usr/bin:/bin", "CC": "false"}


@pytest.fixture
def workspace(tmp_path):
    for folder in ("subprojects", "the dist"):
        (tmp_path / folder).mkdir()
    (tmp_path / "subprojects/hugealign").symlink_to(TOP)
    link(tmp_path / "the dist/server", stub=("--options=file,heap",))
    return tmp_path


def workflow_of_the_manual():
    return (TOP / "docs/examples/ci/github.yml").read_text()


def test_actionlint(tmp_path):
    need("git")
    actionlint = need_file("actionlint/bin/actionlint", INPUTS)
    shutil.copytree(CI, tmp_path / "subprojects/hugealign/tools/integrations/ci")
    workflow = tmp_path / ".github/workflows/ci.yml"
    workflow.parent.mkdir(parents=True)
    run("git", "init", tmp_path)
    workflow.write_text(workflow_of_the_manual())
    run(actionlint, cwd=tmp_path)
    workflow.write_text(workflow_of_the_manual().replace("options:", "optoins:"))
    assert "optoins" in run(actionlint, cwd=tmp_path, status=1).stdout


def test_action(workspace):
    action = yaml.safe_load((CI / "action.yml").read_text())
    inputs = {name: spec.get("default") for name, spec in action["inputs"].items()}
    link(workspace / "the dist/worker", stub=("--options=file",))
    inputs |= {"paths": "the dist/serv*\r\n\n  the dist/worker \n", "options": "file, heap"}
    (step,) = action["runs"]["steps"]
    env = {name: inputs[text.split(".")[1].rstrip(" }")] for name, text in step["env"].items()}
    env |= {**BARE, "GITHUB_ACTION_PATH": CI}
    said = run("bash", "-ec", step["run"], cwd=workspace, env=env, status=1).stdout
    errors = [line for line in said.splitlines() if line.startswith("::error")]
    assert errors and all("worker" in line for line in errors) and "missing-option" in said
    assert "::notice file=the dist/server," in said


def test_gitlab_template(workspace):
    template = yaml.safe_load((CI / "gitlab.yml").read_text())
    job = yaml.safe_load((TOP / "docs/examples/ci/gitlab.yml").read_text())["layout"]
    base = template[job["extends"]]
    env = BARE | base["variables"] | job["variables"] | {"HUGEALIGN_PATHS": "the dist"}
    run("bash", "-ec", "\n".join(base["script"]), cwd=workspace, env=env)
    report = ElementTree.parse(workspace / base["artifacts"]["reports"]["junit"])
    assert len(report.findall(".//testcase")) == 1 and not report.findall(".//failure")
