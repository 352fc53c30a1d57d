"""The commands that open no screen."""

from tuiconsole.cli import (
    credentials,
    data,
    doctor,
    firmware,
    headless,
    keys,
    listings,
    quantise,
    runs,
    sites,
    training,
)

COMMANDS = (
    *(training.train, training.resume, headless.run, headless.sim, headless.bench),
    *(listings.scan, listings.profiles, firmware.build, firmware.flash, doctor.doctor),
    *(runs.app, runs.export, quantise.quantise, credentials.credentials, keys.app, data.app),
    *(sites.hub, sites.site),
)
