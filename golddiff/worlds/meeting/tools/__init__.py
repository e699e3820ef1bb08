"""The public tools, in the order in which they are offered."""

from .action_items import *  # noqa: F403
from .calendars import *  # noqa: F403
from .chats import *  # noqa: F403
from .directory import *  # noqa: F403
from .meetings import *  # noqa: F403
from .rooms import *  # noqa: F403
