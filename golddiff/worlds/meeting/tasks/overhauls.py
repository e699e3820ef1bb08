"""Families of three stages. A slip in the first changes what the other two apply to."""

from golddiff.world import Family, one_of

from . import leave, rooms
from . import meetings as m
from . import rearranging as r
from . import scheduling as s

_LEAVE_ROUND = one_of(
    (leave.requests, leave.starts_by, leave.decide_by_cap),
    (leave.requests, leave.starts_by, leave.paid, leave.decide_by_cap),
)

leave_then_cover = Family(
    "leave_then_cover",
    _LEAVE_ROUND,
    m.department_week,
    one_of((), m.long, m.no_video),
    r.bring_cover,
    (m.department_again, m.now_no_quorum),
    one_of(r.cancel, r.postpone),
    weight=2,
)
leave_then_move = Family(
    "leave_then_move",
    _LEAVE_ROUND,
    m.my_week,
    one_of(m.long, m.has_agenda, m.big, m.no_video, m.early),
    s.find_new_times,
    (m.my_new_week, rooms.now_roomless, rooms.book_rooms),
    weight=2,
)
