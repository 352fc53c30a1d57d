"""The Python API: what the console and the command line are built on. See docs/python.md."""

from tuiconsole.boards.bench import bench
from tuiconsole.boards.board import Board
from tuiconsole.boards.control import Control
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.streams import Labelled
from tuiconsole.boards.views import Evaluation, Heatmap
from tuiconsole.capture.session import Capture
from tuiconsole.data.examples import read_examples
from tuiconsole.data.folder import read_recordings
from tuiconsole.errors import InputError, LinkError, TuiconsoleError
from tuiconsole.federation.plan import Plan, Watcher
from tuiconsole.federation.resume import resume
from tuiconsole.federation.share import share, share_all
from tuiconsole.federation.training import train
from tuiconsole.profiles.boards import Profile, load_profile
from tuiconsole.profiles.models import Model, load_model
from tuiconsole.wire.messages import Job, Mode

__all__ = [
    "Board",
    "Capture",
    "Control",
    "Evaluation",
    "Fleet",
    "Heatmap",
    "InputError",
    "Job",
    "Labelled",
    "LinkError",
    "Mode",
    "Model",
    "Plan",
    "Profile",
    "TuiconsoleError",
    "Watcher",
    "bench",
    "load_model",
    "load_profile",
    "read_examples",
    "read_recordings",
    "resume",
    "share",
    "share_all",
    "train",
]
