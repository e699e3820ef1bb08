"""Families of several stages, in which the earlier changes decide what the later ones apply to."""

from golddiff.world import Family, one_of, up_to

from . import artists as a
from . import cuts, filing, keeping
from . import friends as f
from . import habits as h
from . import songs as s

enforce_rules = Family(
    "enforce_rules",
    s.ruled_playlist,
    s.breaks_rules,
    up_to(1, s.added_by_others, h.not_five_stars),
    one_of(filing.take_out, filing.take_out, (s.playable, filing.move)),
    one_of(s.favourites, s.downloads),
    s.fits_those_rules,
    up_to(1, h.by_followed, h.played_often, h.not_muted),
    cuts.top_up,
    filing.add_there,
    weight=2,
)
make_room = Family(
    "make_room",
    s.downloads,
    one_of(h.unplayed, h.skipped_often, h.rated_low),
    h.not_for_trip,
    up_to(1, h.not_favourite, s.added_long_ago),
    keeping.undownload,
    s.that_playlist,
    up_to(1, s.clean, h.not_muted),
    cuts.within_storage,
    keeping.download,
    weight=2,
)
clean_break = Family(
    "clean_break",
    s.favourites,
    one_of(h.skipped_often, h.rated_low, (h.unplayed, s.added_long_ago)),
    up_to(1, h.not_pinned, h.not_five_stars),
    keeping.purge,
    a.followed,
    a.no_favourite_left,
    up_to(1, a.gone_quiet, a.seldom_heard),
    one_of(a.unfollow, a.unfollow_and_mute, a.turn_alerts_off),
)
clear_inbox = Family(
    "clear_inbox",
    f.inbox,
    f.names_a_playlist,
    up_to(1, h.not_muted, s.clean, f.from_trusted, s.not_live),
    s.playable,
    (f.file_by_note, f.accept),
    f.rest_of_inbox,
    one_of(f.sent_long_ago, h.by_stranger, (f.sent_long_ago, h.by_stranger)),
    f.dismiss,
)
rate_then_act = Family(
    "rate_then_act",
    s.playlist,
    h.unrated,
    h.finished,
    keeping.rate_by_plays,
    s.that_playlist,
    one_of(
        (h.now_rated_high, s.playable, keeping.favourite),
        (h.now_rated_high, s.playable, keeping.favourite, keeping.download),
        (h.now_rated_high, s.playable, filing.timed_playlist),
        (h.now_rated_high, s.playable, filing.shelve),
        (h.now_rated_one, filing.take_out),
        (h.now_rated_one, keeping.purge),
    ),
    weight=2,
)
rehome = Family(
    "rehome",
    s.playlist,
    one_of(s.added_long_ago, h.unplayed, h.not_favourite),
    s.playable,
    filing.move_to_shelves,
    s.downloads,
    h.not_muted,
    one_of(h.rated_high, s.fast, s.short),
    cuts.top_up,
    filing.add_there,
)
