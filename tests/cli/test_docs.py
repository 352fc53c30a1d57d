import re
import shlex
import subprocess
from pathlib import Path

from helpers import COMMAND

ROOT = Path(__file__).parents[2]


def test_the_python_example_runs(capsys):
    (example,) = re.findall("```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    exec(example, {})
    assert capsys.readouterr().out.endswith("simulated wearer\n")


def test_the_tutorials_commands_run(tmp_path):
    """Its `console` blocks need an operator."""
    blocks = re.findall("```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    program = f'tuiconsole() {{ {shlex.join(COMMAND)} "$@"; }}'
    script = "\n".join([program, *blocks])
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    scores = re.findall(r"On the test set (\S+): accuracy ([\d.]+)%", done.stdout)
    assert [name for name, _ in scores] == ["held-out", "held-out", "unseen.csv"]
    assert min(float(scores[index][1]) for index in (0, 2)) > 75
    assert "<svg" in (tmp_path / "report.html").read_text()
    assert '"in"' in (tmp_path / "model.h").read_text()


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(p, t) for p in pages for t in re.findall(r"\]\(([\w./-]+)[#)]", p.read_text())]
    assert len(links) > 10
    assert [
        (page.name, target) for page, target in links if not (page.parent / target).exists()
    ] == []
