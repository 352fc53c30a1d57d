import pytest

from tuiconsole.commands.script import parse
from tuiconsole.home import SHIPPED
from tuiconsole.profiles.boards import load_profile
from tuiconsole.profiles.models import load_model
from tuiconsole.textfile import read_text

SCRIPT = '# Démo\ntrain "C:\\data\\café walks" on sim1, sim2\n\nvalidate sensor on all\n'
each_encoding = pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])


@each_encoding
@pytest.mark.parametrize(
    ("load", "name"), [(load_model, "models/posture-cnn"), (load_profile, "boards/nano33")]
)
def test_a_profile_reads_like_the_clean_one(tmp_path, encoding, load, name):
    shipped = SHIPPED / f"profiles/{name}.toml"
    text = shipped.read_text("utf-8").replace('description = "', 'description = "Café, 20 °C: ')
    (path := tmp_path / shipped.name).write_text(text, "utf-8")
    clean = load(str(path))
    path.write_text(text, encoding, newline="\r\n")
    assert load(str(path)) == clean
    assert clean.description.startswith("Café, 20 °C: ")


@each_encoding
@pytest.mark.parametrize(
    "text",
    [
        SCRIPT,
        SCRIPT.replace(" on ", "\tON\u00a0").replace("all", "All").replace("train", "Train"),
        *(
            SCRIPT.replace('"', opening, 1).replace('"', closing)
            for opening, closing in ["“”", "„“", "\u2018\u2019"]
        ),
    ],
    ids=range(5),
)
def test_a_script_reads_like_the_clean_one(tmp_path, encoding, text):
    (tmp_path / "script.txt").write_text(text, encoding, newline="\r\n")
    steps = parse(read_text(tmp_path / "script.txt"))
    assert [(step.line, step.command.name, step.arguments, step.boards) for step in steps] == [
        (2, "train", ["C:\\data\\café walks"], ["sim1", "sim2"]),
        (4, "validate", ["sensor"], []),
    ]


def test_a_label_is_found_however_its_accent_is_written():
    model = load_model("posture").changed({"labels": ["sit", "cafe\u0301"]})
    assert model.label_index("Café") == 1
