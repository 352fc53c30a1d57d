"""Which of a run's checkpoints are kept."""

_PARTS = 20
_NEWEST = 3


def spare(rounds_saved: list[int], rounds: int, best: int | None) -> list[int]:
    """All but the first of each twentieth of the run, the three newest, and the best."""
    firsts = {-(-done * _PARTS // rounds): done for done in reversed(rounds_saved)}
    kept = {*firsts.values(), *rounds_saved[-_NEWEST:], best}
    return [done for done in rounds_saved if done not in kept]
