"""Families in which rules, budgets or earlier stages decide what the later work is."""

from dataclasses import replace

from golddiff.world import CASCADE, THREE_TABLES, Family, one_of, up_to

from . import contacts as c
from . import heroes as h
from . import history as m
from . import lobby, roster, rules, spending
from . import people as p
from . import schedule as s

_RECRUIT = (roster.applicants, rules.meets_entry, rules.fill_places, roster.admit)
_CUT_TIES = (roster.expel, replace(c.unfriend_too, needs=[CASCADE, THREE_TABLES]), lobby.evict_everywhere)

recruit = Family(
    "recruit",
    roster.applicants,
    rules.meets_entry,
    up_to(1, p.voice, p.stayer, p.active),
    rules.fill_places,
    roster.admit,
    one_of(
        lobby.invite,
        c.befriend,
        s.book,
        (roster.applicants_left, rules.fails_entry, p.applied_long_ago, roster.reject),
    ),
)
shake_up = Family(
    "shake_up",
    roster.members,
    one_of(rules.missed_quota, rules.missed_quota, p.deserter),
    one_of(roster.strike, (roster.strike, roster.bench)),
    roster.members_now,
    rules.struck_out,
    one_of((roster.expel, *_RECRUIT), (roster.expel, *_RECRUIT), _CUT_TIES),
    weight=2,
)
pay_day = Family(
    "pay_day",
    roster.members,
    one_of(roster.past_trial, roster.settled_in),
    up_to(1, roster.no_strikes, p.good_conduct, p.active),
    rules.owed_bonus,
    one_of((), roster.longest_serving_first),
    roster.pay,
    weight=2,
)
shopping_spree = Family(
    "shopping_spree",
    one_of(
        (),
        (h.owned, h.bought_lately, h.unplayed, spending.refund),
        (h.owned, h.bought_lately, h.weak, spending.refund),
    ),
    h.wishlist,
    one_of(h.strong, h.simple, h.ranged),
    spending.with_coupons,
    spending.buy_with_coupons,
)
gift_round = Family(
    "gift_round",
    p.friends,
    one_of(p.active, p.allied_often, p.plays_ranked, p.good_conduct),
    up_to(1, p.my_server, p.not_on_my_team),
    one_of((), (), (), spending.not_gifted),
    spending.top_wishes,
    spending.gift_budget,
    spending.gift,
)
clean_up = Family(
    "clean_up",
    m.my_matches,
    one_of(m.in_mode, m.not_brawl, m.lost),
    one_of((m.leavers, m.report_leaving), (m.abusers, m.report_abuse)),
    p.reported,
    p.reported_often,
    up_to(1, p.not_on_my_team, p.not_friend),
    one_of(c.block, (c.block, lobby.evict_everywhere)),
)
refill_room = Family(
    "refill_room",
    lobby.strict_guests,
    lobby.misfit,
    lobby.evict,
    one_of(p.friends, (p.friends, p.active), (p.friends, p.stayer), roster.members),
    lobby.fits_that_room,
    up_to(1, lobby.free_then),
    lobby.fill_seats,
    lobby.invite_there,
)
set_up_scrim = Family(
    "set_up_scrim",
    lobby.full_guests,
    lobby.unanswered,
    lobby.evict,
    one_of(
        (roster.members, roster.no_strikes),
        (roster.members, p.voice),
        (p.friends, p.in_group),
        (p.friends, p.starred),
    ),
    up_to(1, lobby.free_then),
    lobby.fill_seats,
    lobby.invite_there,
    lobby.guests_now,
    one_of(lobby.draft, (lobby.pick_sides, lobby.draft), (lobby.pick_sides, lobby.draft)),
    weight=2,
)
find_games = Family(
    "find_games",
    one_of((), (s.bookings, s.unqualified, s.leave), (s.bookings, s.only_invited, s.stranger_hosts, s.leave)),
    s.browser,
    one_of(s.room_mode, s.local_room),
    s.qualified,
    s.fit_schedule,
    s.join,
)
make_space = Family(
    "make_space",
    p.friends,
    one_of(p.inactive, p.never_met),
    one_of(p.unstarred, p.not_on_my_team, p.ungrouped),
    c.unfriend,
    p.requesters,
    one_of(p.good_conduct, p.voice, p.stayer),
    c.while_places_last,
    c.accept,
)
