"""The company, its chats and its diaries, and a pass that makes counters agree with the rows."""

from .chatter import *  # noqa: F403
from .company import *  # noqa: F403
from .diaries import *  # noqa: F403
from .paperwork import *  # noqa: F403

REPAIR = "UPDATE chats SET member_count = (SELECT count(*) FROM chat_members WHERE chat_id = chats.id);"
