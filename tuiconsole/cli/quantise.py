"""The command that prepares transfer learning."""

from pathlib import Path

from tuiconsole.cli.output import Json, emit
from tuiconsole.runs.transfer import write_head


def quantise(
    run: str,
    /,
    *,
    out: Path,
    data: Path | None = None,
    trained_on: str | None = None,
    json: Json = False,
) -> None:
    """Freeze a trained network's convolutions as int8, under a TIFeD head that is yet to learn.

    Args:
        run: A finished run of a network: its folder or name.
        out: The model file to write. It must not exist.
        data: Images to calibrate on. By default, those that the run learned from.
        trained_on: What the file says that the extractor learned from. By default, the data's name.
    """
    result = write_head(run, out, data, trained_on)
    lines = [
        f"Wrote {out}: {result['features']:,} features from {result['extractor_bytes']:,} bytes "
        f"of frozen weights, those of board {result['board']}.",
        f"On {result['calibration_images']:,} calibration images, integer features differ from "
        f"float ones by {result['feature_error']:.1%} of their deviation (RMS).",
    ]
    emit(json, result, "\n".join(lines))
