"""What people copy to get started: the README's commands, the requirements and the workflows."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# The first major versions that run on Node 24.
ACTIONS = {"checkout": 5, "setup-python": 6, "upload-pages-artifact": 5, "deploy-pages": 5}


def test_the_first_commands_have_no_comment():
    """zsh and cmd.exe would pass it on as arguments."""
    assert "#" not in re.search(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]


def test_every_requirement_has_a_floor_and_no_cap():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        assert [line for line in group if ">=" not in line or "<" in line] == []


@pytest.mark.parametrize("workflow", ["docs/pages.yml", ".github/workflows/platforms.yml"])
def test_no_action_needs_node_20(workflow):
    used = re.findall(r"uses: actions/(.+)@v(\d+)", (ROOT / workflow).read_text())
    assert used and all(int(major) >= ACTIONS[name] for name, major in used)
