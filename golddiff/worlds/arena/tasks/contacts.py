"""Changes to the friends list and the block list."""

from dataclasses import replace

from golddiff import world as w

from . import drawers as d
from . import lookups as look
from . import queries as q
from .lookups import ids
from .queries import TARGETS

_UNFRIEND = f"""DELETE FROM friendships
WHERE (player_id = {{me}} AND friend_id IN {TARGETS}) OR (friend_id = {{me}} AND player_id IN {TARGETS});"""
_FREE_PLACES = f"({q.mine('friend_limit')} - (SELECT count(*) FROM friendships WHERE player_id = {{me}}))"
_THEIR_ENTRIES = f"player_id = {{me}} AND friend_id IN {TARGETS}"


def _answered(status: str) -> str:
    return f"""UPDATE friend_requests SET status = '{status}', answered_at = {{now}}
WHERE status = 'pending' AND recipient_id = {{me}} AND sender_id IN {TARGETS};"""


_CANCEL = f"DELETE FROM friend_requests WHERE status = 'pending' AND sender_id = {{me}} AND recipient_id IN {TARGETS};"


def _unfriend(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    friends = ids(api.items("list_friends"))
    for player in players:
        if player["id"] in friends:
            api.call("remove_friend", player_id=player["id"])
    api.forget("list_friends", "get_profile")


def _block(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    already = ids(api.items("list_blocks"))
    for player in look.distinct(players):
        if player["id"] not in already:
            api.call("block_player", player_id=player["id"], reason=v.reason)
    api.forget("list_blocks", "list_friends", "list_friend_requests")


def _unblock(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    for player in players:
        api.call("unblock_player", player_id=player["id"])
    api.forget("list_blocks")


def _befriend(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    known = ids(api.items("list_friends")) | ids(look.pending(api, "list_friend_requests", box="sent"))
    for player in look.reachable(api, look.distinct(players)):
        if player["id"] not in known:
            api.call("send_friend_request", player_id=player["id"])


def _answer(api: w.Client, players: list[w.Row], answer: str) -> None:
    for player in players:
        api.call("answer_friend_request", request_id=player["request_id"], answer=answer)
    api.forget("list_friends", "list_friend_requests", "get_profile")


def _cancel(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    for player in players:
        api.call("cancel_friend_request", request_id=player["request_id"])


def _update(api: w.Client, players: list[w.Row], field: str, value: object) -> None:
    for player in players:
        if player.get(field) != value:
            api.call("update_friend", player_id=player["id"], **{field: value})


def _star_only(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    _update(api, players, "starred", True)
    _update(
        api, [each for each in api.items("list_friends") if each["id"] not in ids(players)], "starred", False
    )


unfriend = w.Action("unfriend", sql=_UNFRIEND, do=_unfriend)
unfriend_too = replace(unfriend, name="unfriend_too", needs=[w.CASCADE])
block = w.Action(
    "block",
    sql=f"""INSERT INTO blocks (player_id, blocked_id, reason, blocked_at)
SELECT {{me}}, id, {{reason}}, {{now}} FROM players WHERE id IN {TARGETS} AND id NOT IN {q.MY_BLOCKS};
{_UNFRIEND}
{_answered("declined")}
{_CANCEL}""",
    values={"reason": d.said("reason", "other")},
    do=_block,
    needs=[w.CASCADE],
)
block_for_abuse = replace(block, name="block_for_abuse", values={"reason": d.said("reason", "abuse")})
block_for_leaving = replace(block, name="block_for_leaving", values={"reason": d.said("reason", "leaving")})
block_for_spam = replace(block, name="block_for_spam", values={"reason": d.said("reason", "spam")})
unblock = w.Action(
    "unblock", sql=f"DELETE FROM blocks WHERE player_id = {{me}} AND blocked_id IN {TARGETS};", do=_unblock
)
befriend = w.Action(
    "befriend",
    sql=f"""INSERT INTO friend_requests (id, sender_id, recipient_id, sent_at)
SELECT 'fr_to_' || t.id, {{me}}, t.id, {{now}} FROM players t
WHERE t.id IN {TARGETS} AND {q.REACHABLE} AND t.id NOT IN {q.MY_FRIENDS}
  AND t.id NOT IN (SELECT recipient_id FROM friend_requests WHERE sender_id = {{me}} AND status = 'pending');""",
    doubts={
        "a request of theirs that could be accepted instead": """SELECT 1 FROM friend_requests
            WHERE recipient_id = {me} AND status = 'pending' AND sender_id IN (SELECT id FROM {rows})"""
    },
    do=_befriend,
    needs=[w.CROSS_STEP],
)
accept = w.Action(
    "accept",
    sql=f"""{_answered("accepted")}
INSERT INTO friendships (player_id, friend_id, since)
SELECT {{me}}, id, {{now}} FROM targets UNION ALL SELECT id, {{me}}, {{now}} FROM targets;""",
    doubts={
        "more than the friends list can hold": f"SELECT 1 WHERE (SELECT count(*) FROM {{rows}}) > {_FREE_PLACES}"
    },
    do=lambda api, players, v: _answer(api, players, "accepted"),
    needs=[w.CASCADE],
)
decline = w.Action(
    "decline", sql=_answered("declined"), do=lambda api, players, v: _answer(api, players, "declined")
)
cancel = w.Action("cancel", sql=_CANCEL, do=_cancel)
regroup = w.Action(
    "regroup",
    sql=f"UPDATE friendships SET group_name = {{new_group}} WHERE {_THEIR_ENTRIES};",
    values={"new_group": w.phrased("new_group")},
    do=lambda api, players, v: _update(api, players, "group_name", v.new_group),
)
star = w.Action(
    "star",
    sql=f"UPDATE friendships SET starred = TRUE WHERE {_THEIR_ENTRIES};",
    do=lambda api, players, v: _update(api, players, "starred", True),
)
star_only = w.Action(
    "star_only",
    sql=f"UPDATE friendships SET starred = friend_id IN {TARGETS} WHERE player_id = {{me}};",
    do=_star_only,
)


def _while_places_last(api: w.Client, players: list[w.Row], v: w.Values) -> list[w.Row]:
    profile = look.me(api)
    return look.by_rating(api, players)[: profile["friend_limit"] - profile["friends"]]


while_places_last = w.Cut(
    "while_places_last",
    sql=f"""SELECT t.* FROM {{rows}} t
WHERE (SELECT count(*) FROM {{rows}} o WHERE o.rating > t.rating) < {_FREE_PLACES}""",
    read=_while_places_last,
    needs=[w.OWN_WRITES, w.CROSS_STEP],
)
