"""The meeting world's families of tasks. Their parts are in the modules beside this one."""

from .chores import *  # noqa: F403
from .overhauls import *  # noqa: F403
from .projects import *  # noqa: F403
