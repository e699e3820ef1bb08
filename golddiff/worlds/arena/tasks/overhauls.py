"""Families of three stages or more. A slip in the first changes what the others apply to."""

from golddiff.world import Family, one_of

from . import lobby, roster, rules
from . import people as p

strikes_then_scrim = Family(
    "strikes_then_scrim",
    roster.members,
    one_of(rules.missed_quota, p.deserter),
    roster.strike,
    (lobby.full_guests, lobby.unanswered, lobby.evict),
    (roster.members_now, roster.no_strikes),
    one_of((), lobby.free_then),
    (lobby.fill_seats, lobby.invite_there),
    lobby.guests_now,
    one_of(lobby.draft, (lobby.pick_sides, lobby.draft)),
    weight=3,
)
