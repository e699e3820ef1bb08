"""Families that follow a policy, share out something scarce, or build on their own earlier changes."""

from golddiff.world import Family, one_of, up_to

from . import chats as c
from . import grouping as g
from . import leave, rooms, work
from . import meetings as m
from . import people as p
from . import rearranging as r
from . import scheduling as s

rehouse = Family(
    "rehouse",
    one_of(
        (m.department_week, rooms.badly_housed, rooms.release, m.department_again, rooms.now_roomless),
        (m.department_meetings, rooms.in_closed_room, rooms.release, m.department_again, rooms.now_roomless),
        (m.department_meetings, rooms.roomless),
    ),
    up_to(1, m.has_agenda, m.long),
    rooms.share_out_rooms,
)
quorum_sweep = Family(
    "quorum_sweep",
    one_of(
        (m.my_meetings, m.no_quorum, r.cancel, r.scrap_items),
        (m.my_meetings, m.no_quorum, r.cancel, r.scrap_items, r.post_cancellations),
        (m.my_meetings, m.no_quorum, m.nothing_pending, r.cancel, r.post_cancellations),
        (m.department_meetings, m.no_quorum, m.long, r.postpone),
        (
            m.department_week,
            m.no_quorum,
            r.cancel,
            m.department_again,
            rooms.still_roomless,
            rooms.share_out_rooms,
        ),
    ),
)
shorten_meetings = Family(
    "shorten_meetings",
    m.department_meetings,
    m.over_length,
    up_to(1, m.no_video, m.has_agenda),
    r.trim,
    one_of(r.excuse_juniors, r.drop_optional),
)
clear_week = Family(
    "clear_week",
    m.my_week,
    one_of(m.long, m.has_agenda, m.big, m.no_video, m.early),
    s.find_new_times,
    m.my_new_week,
    rooms.now_roomless,
    rooms.book_rooms,
)
arrange_cover = Family(
    "arrange_cover",
    m.department_week,
    up_to(1, m.long, m.no_video),
    r.bring_cover,
    m.department_again,
    m.now_no_quorum,
    one_of(r.cancel, r.postpone),
)
leave_round = Family(
    "leave_round",
    leave.requests,
    one_of(
        (leave.short_notice, leave.reject, leave.remaining_requests, leave.starts_by),
        leave.starts_by,
        (leave.starts_by, leave.paid),
    ),
    leave.decide_by_cap,
    one_of(
        (m.my_meetings, r.bring_cover),
        (m.my_meetings, m.now_short_handed, r.postpone),
        (work.items, work.now_stranded, work.reassign),
    ),
    weight=2,
)
share_out_work = Family(
    "share_out_work",
    work.items,
    one_of(work.stranded, work.with_temporary),
    up_to(1, work.hefty),
    work.reassign,
    work.items_again,
    work.now_swamped,
    one_of(work.not_urgent, work.low_priority),
    work.extend,
)
hand_on_work = Family(
    "hand_on_work",
    p.leavers,
    up_to(1, p.left_earlier),
    one_of(g.drop_from_chats, (g.drop_from_chats, g.drop_from_meetings)),
    work.items,
    one_of(work.orphaned, work.stranded),
    work.reassign,
)
book_check_ins = Family(
    "book_check_ins",
    one_of(
        (p.team, p.permanent),
        (p.team, p.junior),
        (p.team, p.veteran),
        (p.my_department, p.absentee, p.senior),
        (p.my_department, p.at_other_site, p.permanent),
    ),
    s.one_to_ones,
    one_of((), (m.my_new_week, rooms.now_roomless, rooms.book_rooms)),
)
refresh_training = Family(
    "refresh_training",
    p.my_department,
    p.lapsed,
    up_to(1, p.at_site, p.permanent, p.not_a_lead),
    one_of(s.enrol, (s.enrol, g.new_chat), (s.enrol, g.assign_to_rest)),
)
run_event = Family(
    "run_event",
    p.signed_up,
    one_of(
        (p.permanent, p.first_come, g.new_chat, g.new_meeting),
        (p.insider, p.first_come, g.new_chat, g.assign),
        (p.senior, g.add_to_chat),
        (p.permanent, p.insider, g.new_chat),
        (p.veteran, g.new_chat, s.convene_in_room),
        (p.veteran, p.first_come, g.new_chat, s.convene_in_room),
        (p.not_first_aider, g.new_chat, s.convene_in_room),
        (p.not_first_aider, p.first_come, g.new_chat, s.convene_in_room),
    ),
)
police_chats = Family(
    "police_chats",
    c.my_chats,
    one_of(c.enforce_and_purge, c.enforce_rules),
    c.my_chats_again,
    c.now_small,
    up_to(1, c.nothing_pinned, c.idle),
    c.archive,
)
