"""The public tools, in the order in which they are offered."""

from .friends import *  # noqa: F403
from .matches import *  # noqa: F403
from .rooms import *  # noqa: F403
from .shop import *  # noqa: F403
from .team import *  # noqa: F403
