import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_python_example_runs(capsys):
    (example,) = re.findall("```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    exec(example, {})
    assert capsys.readouterr().out.endswith("simulated wearer\n")


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(p, t) for p in pages for t in re.findall(r"\]\(([\w./-]+)[#)]", p.read_text())]
    assert len(links) > 10
    assert [
        (page.name, target) for page, target in links if not (page.parent / target).exists()
    ] == []
