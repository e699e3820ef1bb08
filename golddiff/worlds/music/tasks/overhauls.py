"""Families of three stages. A slip in the first changes what the other two apply to."""

from golddiff.world import Family, one_of

from . import artists as a
from . import cuts, filing, keeping
from . import friends as f
from . import habits as h
from . import songs as s

_ENFORCE = (s.ruled_playlist, s.breaks_rules, filing.take_out)
_TOP_UP = (s.fits_those_rules, cuts.top_up, filing.add_there)

rules_then_rate = Family(
    "rules_then_rate",
    _ENFORCE,
    s.favourites,
    one_of((), h.by_followed, h.not_muted, s.clean),
    _TOP_UP,
    (s.that_playlist, h.unrated, h.finished, keeping.rate_by_plays),
    weight=3,
)
inbox_then_rules = Family(
    "inbox_then_rules",
    f.inbox,
    f.names_a_playlist,
    one_of((), s.clean, f.from_trusted, s.not_live),
    s.playable,
    (f.file_by_note, f.accept),
    _ENFORCE,
    one_of(s.favourites, s.downloads),
    _TOP_UP,
)
rate_then_break = Family(
    "rate_then_break",
    (s.playlist, h.unrated, h.finished, keeping.rate_by_plays),
    (s.that_playlist, h.now_rated_one, keeping.purge),
    (a.followed, a.no_favourite_left),
    one_of((), a.gone_quiet, a.seldom_heard),
    one_of(a.unfollow, a.unfollow_and_mute, a.turn_alerts_off),
)
