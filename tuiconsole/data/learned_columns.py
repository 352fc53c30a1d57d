"""A board keeps no column names, so the console keeps them by the scale that they gave a model."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tuiconsole.data.roles import feature_key
from tuiconsole.errors import InputError
from tuiconsole.home import home, write_whole
from tuiconsole.profiles.models import Model


def remember_columns(model: Model, features: Sequence[str]) -> None:
    if features and (folder := _folder(model)):
        names = _listed(features).encode()
        # A file for each naming, since the same values may be fitted under several.
        write_whole(folder / f"{hashlib.sha256(names).hexdigest()[:16]}.txt", names)


def check_columns(model: Model, features: Sequence[str], path: Path) -> None:
    folder = _folder(model)
    files = sorted(folder.glob("[!.]*.txt")) if folder and features else []
    learned = [file.read_text("utf-8", "replace") for file in files]
    if learned and _listed(features) not in learned:
        wanted, found = (set(text.split("\n")) for text in (learned[0], _listed(features)))
        if len(wanted) != len(found):
            return  # The shape tells that.
        raise InputError(
            f"Model {model.name} was fitted to other columns: {path} has "
            f"{', '.join(sorted(found - wanted))[:200]} in place of "
            f"{', '.join(sorted(wanted - found))[:200]}. Rename them, or select the model afresh."
        )


def _listed(features: Sequence[str]) -> str:
    return "\n".join(sorted(map(feature_key, features)))


def _folder(model: Model) -> Path | None:
    """None for a model whose scale does not tell which table it came from."""
    learner = model.network or model.dfa
    if learner is None or (np.all(np.equal(learner.input_offset, 0))):
        return None
    scale = np.append(learner.input_offset, learner.input_scale).astype("<f4")
    return home() / "columns" / hashlib.sha256(scale.tobytes()).hexdigest()[:16]
