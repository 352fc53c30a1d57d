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


def prose(page):
    return re.sub("```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall("^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_to_files_and_headings():
    patterns = ["*.md", "docs/*.md", "examples/*/README.md", "firmware/lib/*/README.md"]
    pages = [page for pattern in patterns for page in ROOT.glob(pattern)]
    links = [(p, link) for p in pages for link in re.findall(r"\]\((?!http)(.*?)\)", prose(p))]
    assert sum("#" in link for _, link in links) > 10
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"\| \[.*?\]\(docs/(.*?)\) \|", prose(ROOT / "README.md"))
    assert sorted(listed) == sorted(page.name for page in ROOT.glob("docs/*.md"))
