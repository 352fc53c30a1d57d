import pytest

from tuiconsole.cli.credentials import credentials
from tuiconsole.errors import InputError
from tuiconsole.federation.flower.credentials import identity, read_credentials


def test_credentials_are_made_listed_and_revoked(tmp_path, capsys):
    for name in ("Łab 2/..", "attic"):
        credentials(name, out=tmp_path / name[0])
        assert read_credentials(tmp_path / name[0]).name == name
    for private in (tmp_path / "a", identity(), identity().parent):
        assert private.stat().st_mode & 0o077 == 0
    credentials("attic", revoke=True)
    capsys.readouterr()
    credentials()
    assert capsys.readouterr().out == "Łab 2/..\n"


def test_bad_requests_lose_nothing(tmp_path):
    kept, new = tmp_path / "kept", tmp_path / "new"
    credentials("lab", out=kept)
    for name, options, cause in [
        ("lab", {"out": new}, "already has"),
        ("other", {"out": kept}, "exists"),
        ("other", {"revoke": True}, "No site called"),
        ("\x1b[2J", {"out": new}, "printable"),
        ("lab", {}, "either"),
    ]:
        with pytest.raises(InputError, match=cause):
            credentials(name, **options)
    assert read_credentials(kept).name == "lab"
    assert not new.exists()


@pytest.mark.parametrize("text", ["", "[]", '{"name": "a", "key": "b", "authority": "c"}'])
def test_another_kind_of_file_is_refused(tmp_path, text):
    (tmp_path / "file").write_text(text)
    with pytest.raises(InputError, match="not a file that"):
        read_credentials(tmp_path / "file")
