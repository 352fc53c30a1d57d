"""A site with no boards. As a program, it serves the hub that its argument names."""

import asyncio
import sys

from tuiconsole.errors import InputError
from tuiconsole.federation.carriage import Parcel
from tuiconsole.federation.flower.site_end import serve

EMPTY = Parcel({}, {})


def toy_site(hub, credentials=None, **options):
    finished = asyncio.Event()

    async def handler(kind, parcel):
        if kind == "fail":
            raise InputError(parcel.fields["text"])
        if kind == "sleep":
            print("asleep", flush=True)
            await asyncio.sleep(parcel.fields["seconds"])
        if kind == "finish":
            finished.set()
        return Parcel({"kind": kind, **parcel.fields}, parcel.arrays)

    return serve(hub, handler, credentials, finished, **options)


async def joined(board, count):
    while len(nodes := await board.nodes()) != count:
        await asyncio.sleep(0.1)
    return sorted(nodes)


if __name__ == "__main__":
    asyncio.run(toy_site(sys.argv[1]))
