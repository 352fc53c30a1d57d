"""`hub` and `site`: one federation across machines."""

import asyncio
import secrets
import socket
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.cli.headless import run_until_signal
from tuiconsole.cli.output import BoardOptions, Json, Units, emit
from tuiconsole.cli.round_options import USUAL_ROUNDS, RoundOptions
from tuiconsole.cli.training import describe, telling
from tuiconsole.commands.opening import NO_BOARDS
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.federation.carriage import require_flower
from tuiconsole.federation.sites.front import Front, Premises
from tuiconsole.federation.sites.hub import DEFAULT_PORT, Venue, host
from tuiconsole.federation.sites.stock import StockFront
from tuiconsole.profiles.boards import DEFAULT_MODEL
from tuiconsole.profiles.models import load_model, parse_settings
from tuiconsole.sim.process import ID_PREFIX


def hub(
    *,
    sites: int,
    model: str = DEFAULT_MODEL,
    port: int = DEFAULT_PORT,
    listen: str | None = None,
    test: Path | None = None,
    validation: Path | None = None,
    rounds: RoundOptions = USUAL_ROUNDS,
    json: Json = False,
) -> None:
    """Wait for sites on other machines, and run rounds among them. Other options are `train`'s.

    Args:
        sites: How many to wait for. More may join later.
        port: The port to listen on; 0 picks a free one.
        listen: An address of this machine, such as 0.0.0.0. Sites then need credentials.
        test: Data for the hub to score on. By default, the sites score on their own.
    """
    require_flower()
    plan = rounds.plan(load_model(model), test=test, validation=validation, sites=sites or -1)

    async def work() -> None:
        async with Fleet() as fleet:
            result = await host(fleet, plan, Venue(port, listen), telling())
            emit(json, result, describe(result))

    run_until_signal(work())


def site(
    *,
    hub: str,
    boards: BoardOptions = NO_BOARDS,
    data: Path | None = None,
    test: Path | None = None,
    credentials: Path | None = None,
    name: str | None = None,
    model: str | None = None,
    units: Units = (),
    json: Json = False,
) -> None:
    """Join a hub with this machine's boards. The data stays here.

    Args:
        hub: The hub, as HOST:PORT.
        data: What the boards learn from. By default, their own sensors.
        test: Data to score the merged model on.
        credentials: The file that the hub made for this site; needed unless the hub is local.
        name: What the hub calls this site.
        model: Only for a stock Flower ServerApp; a hub sends its own.
    """
    require_flower()
    # Imported here because Flower is an optional extra.
    from tuiconsole.federation.flower.credentials import read_credentials
    from tuiconsole.federation.flower.site_end import serve

    for path in filter(None, (data, test)):
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    given = name or (read_credentials(credentials).name if credentials else "")
    known_as = (given or f"{socket.gethostname()[:40]}-{secrets.token_hex(2)}")[:60]
    own_model = load_model(model) if model else None
    simulated = boards.sim or int(boards.emulated)

    async def work() -> None:
        async with Fleet() as fleet, AsyncExitStack() as simulation:
            await replace(boards, sim=0, emulated=False).open(fleet)
            if not (count := len(fleet.connected) + simulated):
                raise InputError(
                    "There is no board to work on: name one with --port, or use --sim N."
                )

            async def open_boards(first: int) -> list[Board]:
                await simulation.aclose()
                ids = ID_PREFIX + first + len(fleet.connected)
                numbered = await simulation.enter_async_context(Fleet(ids))
                await replace(boards, port=(), address=()).open(numbered)
                return fleet.connected + numbered.connected

            premises = Premises(known_as, count, open_boards, data, test, parse_settings(units))
            async with Front(premises, telling()) as front:
                stock = StockFront(front, own_model)
                try:
                    await serve(hub, stock.answer, credentials, front.finished)
                    if stock.began:
                        await front.conclude()
                except (TuiconsoleError, asyncio.CancelledError):
                    await front.abandon()
                    raise
            if front.error or not front.result:
                raise front.error or TuiconsoleError("The hub's run ended without this site.")
            emit(json, front.result, describe(front.result))

    run_until_signal(work())
