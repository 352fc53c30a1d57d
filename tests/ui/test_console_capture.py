from console_driver import SMALL, console


async def test_takes_are_made_dropped_and_undone_by_key(tmp_path):
    async with console(1, SMALL) as operator:
        (board,) = operator.fleet
        operator.press("C", *str(tmp_path), "enter")
        await operator.sees("sim1 · simulated wearer", "3 standing", "gyrZ")
        operator.press("2")
        await operator.sees("Get ready: sitting")
        operator.press("escape")
        await operator.sees("The take of sitting was dropped")
        operator.press("l", "1", "enter")
        await operator.sees("must fill the model's window")
        operator.press("d", "0", "enter", "c", *"[b]wave, sit", "enter")
        await operator.sees("1 [b]wave", "countdown 0 s")
        operator.press("1")
        await operator.sees("Took [b]wave; learned 2 windows")
        first = await board.weights_sha256()
        operator.press("2")
        await operator.sees("Took sit")
        await operator.does("u", "escape", outcome="Captured 1 take from the simulated wearer")
        assert (await board.weights_sha256(), board.seen.status.saved) == (first, True)
        assert [path.name.partition(".")[0] for path in tmp_path.iterdir()] == ["[b]wave"]


async def test_keys_typed_ahead_of_the_screen_and_of_new_classes_are_kept(tmp_path):
    async with console(1, SMALL) as operator:
        operator.press("C", *str(tmp_path), "enter", *"cwave, sit", "enter", *"d0", "enter", "1")
        await operator.sees("Took wave")
        await operator.does("escape", "p", outcome="Saved on sim1")
