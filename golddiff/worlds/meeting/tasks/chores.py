"""Families that make one selection and do something plain with it."""

from golddiff.world import Family, one_of, up_to

from . import chats as c
from . import diary, leave, rooms, scheduling, work
from . import grouping as g
from . import meetings as m
from . import people as p
from . import rearranging as r

start_group = Family(
    "start_group",
    one_of(p.my_department, p.other_department),
    one_of(p.veteran, p.newcomer, p.not_first_aider),
    up_to(2, p.at_site, p.senior, p.permanent),
    one_of(g.new_chat, (g.new_chat, g.new_meeting), g.chat_per_team, g.chat_per_site),
)
call_meeting = Family(
    "call_meeting",
    p.my_department,
    one_of(p.absentee, p.veteran, p.in_chat, p.first_aider),
    up_to(1, p.junior, p.permanent, p.not_a_lead),
    one_of(g.new_meeting, (g.new_meeting, g.add_to_chat), (p.in_that_day, g.meet_that_day), g.top_up_meeting),
)
hand_out_work = Family(
    "hand_out_work",
    p.my_department,
    one_of(p.absentee, p.first_aider, p.at_other_site, p.temporary),
    up_to(1, p.senior, p.not_in_chat, p.not_a_lead),
    one_of(g.assign, (g.assign, g.new_chat), g.assign_to_rest, (g.assign_to_rest, g.add_to_chat)),
)
reshape_chat = Family(
    "reshape_chat",
    p.chat_people,
    one_of(
        (p.silent, p.not_admin, g.remove_from_chat),
        (p.silent, p.early_member, p.not_first_aider, g.remove_from_chat),
        (p.junior, p.newcomer, g.remove_from_chat, g.new_chat),
        (p.silent, p.insider, g.remove_from_chat, g.add_to_chat),
        (p.talkative, p.permanent, g.promote, g.new_chat),
        (p.veteran, p.senior, p.insider, g.promote),
    ),
)
pick_panel = Family(
    "pick_panel",
    one_of(p.my_department, p.other_department),
    one_of(p.at_site, p.junior, p.not_first_aider),
    up_to(1, p.permanent),
    p.longest_serving,
    one_of((g.new_chat, g.new_meeting), (g.new_chat, g.assign), scheduling.convene),
)
fill_chat = Family(
    "fill_chat",
    one_of(p.my_department, p.other_department, p.chat_people),
    p.eligible,
    one_of(p.veteran, p.not_first_aider, p.newcomer),
    one_of(g.add_there, (g.add_there, g.new_meeting)),
)
cull_meetings = Family(
    "cull_meetings",
    one_of(m.my_meetings, m.department_week),
    one_of(m.no_agenda, m.few_accepted, m.snubbed),
    up_to(1, m.no_video, m.late, m.long),
    r.cancel,
)
call_off = Family(
    "call_off",
    m.my_meetings,
    one_of(m.no_agenda, m.few_accepted, m.short_handed),
    up_to(1, m.nothing_pending, m.short),
    r.cancel,
    one_of(r.scrap_items, r.post_cancellations),
)
shift_meetings = Family(
    "shift_meetings",
    one_of(m.my_meetings, m.department_meetings),
    one_of(
        (m.early, m.big), (m.early, m.has_guests), (m.snubbed, m.long), m.short_handed, rooms.in_closed_room
    ),
    up_to(1, m.has_agenda, m.no_video),
    one_of(r.push_back, r.postpone),
    weight=2,
)
trim_guest_lists = Family(
    "trim_guest_lists",
    one_of(m.my_month, m.department_meetings),
    one_of(m.big, m.long, m.no_agenda),
    up_to(1, m.late, m.no_video),
    one_of(
        r.excuse_juniors,
        (r.drop_optional, r.excuse_juniors),
        r.drop_decliners,
        r.drop_optional,
    ),
)
free_rooms = Family(
    "free_rooms",
    m.department_meetings,
    one_of(m.few_accepted, rooms.in_closed_room, rooms.badly_housed),
    up_to(1, m.no_video, m.long),
    one_of(rooms.release, (rooms.release, r.drop_decliners)),
)
widen_invitations = Family(
    "widen_invitations",
    m.my_meetings,
    one_of(m.has_agenda, m.few_accepted, m.long),
    up_to(1, m.no_video, m.late),
    one_of(r.invite_chat, (r.invite_chat, diary.block_prep)),
)
replace_colleague = Family(
    "replace_colleague", m.my_month, one_of(m.long, m.has_agenda, m.no_video), up_to(1, m.early), r.hand_over
)
answer_invitations = Family(
    "answer_invitations",
    m.invitations,
    one_of(
        (m.optional_for_me, m.clashes_with_mine, diary.decline),
        (m.no_agenda, m.from_outside, diary.decline),
        (m.clashes_with_mine, m.big, diary.decline),
        (m.unanswered, m.required_of_me, m.has_agenda, diary.accept),
        (m.unanswered, diary.triage),
    ),
    one_of((), (diary.blocks, diary.overrun, diary.unblock)),
)
close_chats = Family(
    "close_chats",
    c.my_chats,
    c.idle,
    up_to(2, c.small_chat, c.nothing_pinned),
    c.archive,
    one_of(
        (), (c.others_chats, c.never_posted, c.not_my_job, c.walk_out), (c.others_chats, c.large_chat, c.mute)
    ),
)
tend_chats = Family(
    "tend_chats",
    c.my_chats,
    one_of(c.lively, c.large_chat),
    one_of(
        (c.purge_leavers, c.unpin),
        (c.demote_guests, c.unpin),
        (c.announce, c.demote_guests),
        (c.announce, c.purge_leavers),
        (c.announce, c.unpin),
    ),
)
answer_leave = Family(
    "answer_leave",
    leave.requests,
    one_of(leave.brief, leave.starts_by),
    up_to(2, leave.paid, leave.covered),
    leave.approve,
    one_of((), (leave.remaining_requests, leave.short_notice, leave.reject)),
)
chase_work = Family(
    "chase_work",
    work.items,
    one_of(work.overdue, work.due_soon),
    one_of(work.hefty, work.swamped, work.with_temporary),
    one_of(work.to_manager, (work.escalate, work.to_manager), work.extend, (work.extend, work.escalate)),
)
offboard = Family(
    "offboard",
    p.leavers,
    p.left_earlier,
    g.drop_from_chats,
    one_of((), g.drop_from_meetings),
    g.pass_items_up,
)
reorganise = Family(
    "reorganise",
    p.team,
    one_of(p.at_other_site, p.temporary, (p.junior, p.newcomer), (p.first_aider, p.not_a_lead)),
    g.transfer,
    g.swap_meetings,
)
