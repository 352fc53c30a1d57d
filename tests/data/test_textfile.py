import pytest

from tuiconsole.errors import InputError
from tuiconsole.textfile import decode, read_text

TEXT = "# Modèle entraîné à la fenêtre, très léger\nname = 'café'\nrate = 50\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_text(encoding, line_end):
    assert decode(TEXT.replace("\n", line_end).encode(encoding)) == TEXT


def test_a_file_may_reach_the_limit_but_not_pass_it(tmp_path):
    path = tmp_path / "script.txt"
    path.write_text("12345")
    assert read_text(path, limit=5) == "12345"
    with pytest.raises(InputError, match=r"script.txt is larger than the limit of 4 bytes"):
        read_text(path, limit=4)


@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "cannot be read"), ("", "is a folder"), ("binary", "not text")]
)
def test_what_is_no_text_file_is_named(tmp_path, name, cause):
    (tmp_path / "binary").write_bytes(bytes(range(256)) + bytes(64))
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_text(tmp_path / name)
