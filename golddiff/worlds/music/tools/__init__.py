"""The public tools, in the order in which they are offered."""

from .catalogue import *  # noqa: F403
from .library import *  # noqa: F403
from .playlists import *  # noqa: F403
from .social import *  # noqa: F403
