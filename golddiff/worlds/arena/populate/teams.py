"""Teams, their members and applicants, and notice boards on which the rules have changed over time."""

from collections.abc import Iterator
from datetime import timedelta

from golddiff.world import Fill, Row, fills

from .common import ROLES, ago, captains, grouped, weighted

# Rule -> the figures that a notice may set, and the size of an amendment. A rating's depend on the ladder.
RULES = {
    "entry_level": (range(12, 34, 2), 4),
    "entry_conduct": (range(50, 76, 5), 5),
    "referral_allowance": (range(200, 650, 50), 100),
    "role_limit": (range(5, 8), 0),
    "match_quota": (range(3, 9), 1),
    "strike_limit": (range(2, 5), 0),
    "win_bonus": (range(60, 190, 10), 25),
    "bonus_cap": (range(500, 950, 50), 100),
}
SET_BY_ROLE = ("entry_rating", "role_limit", "match_quota", "win_bonus")


@fills("teams")
def teams(fill: Fill) -> Iterator[Row]:
    for captain in captains(fill):
        yield {
            "name": fill.phrase("team_names"),
            "tag": "".join(fill.rng.choices("BCDFGHKLMNPRSTVWXZ", k=3)),
            "motto": fill.phrase("mottoes"),
            "region": captain["region"],
            "captain_id": captain["id"],
            "capacity": len(captain["_squad"]) + 1 + fill.rng.randint(2, 5),
            "treasury": fill.rng.randrange(12_000, 20_000, 10),
            "founded_on": ago(fill, 650, 710).date(),
            "_captain": captain,
        }


@fills("team_members")
def team_members(fill: Fill) -> Iterator[Row]:
    rng = fill.rng
    for team in fill.rows("teams"):
        for place, player in enumerate([team["_captain"], *team["_captain"]["_squad"]]):
            rank = (
                "captain"
                if not place
                else "officer"
                if place < 5
                else weighted(fill, {"regular": 3, "trial": 2})
            )
            since = ago(fill, 20, 130) if rank == "trial" else ago(fill, 130, 640)
            leave_from = max(ago(fill, -10, 75), since).date() if place and rng.random() < 0.3 else None
            yield {
                "player_id": player["id"],
                "team_id": team["id"],
                "rank": rank,
                "role": player["main_role"] if rng.random() < 0.7 else rng.choice(ROLES),
                "starter": bool(place) and rng.random() < 0.4,
                "strikes": rng.choice([0, 0, 0, 1, 1, 2]) if place else 0,
                "leave_from": leave_from,
                "leave_until": leave_from and leave_from + timedelta(rng.randint(6, 30)),
                "member_since": since,
            }


@fills("applications")
def applications(fill: Fill) -> Iterator[Row]:
    rng = fill.rng
    teamless = [each for each in fill.rows("players") if "_teamless" in each and not each["banned"]]
    for team in fill.rows("teams"):
        squad = team["_captain"]["_squad"]
        for player in rng.sample(teamless, rng.randint(28, 35)):
            sent_at = min(ago(fill, 1, 40), player["last_online_at"])
            pending = rng.random() < 0.82
            yield {
                "team_id": team["id"],
                "player_id": player["id"],
                "role": player["main_role"] if rng.random() < 0.6 else rng.choice(ROLES),
                # The first of a squad are its officers.
                "referrer_id": rng.choice(squad[:7])["id"] if rng.random() < 0.55 else None,
                "message": fill.phrase("pitches"),
                "status": "pending" if pending else "rejected",
                "sent_at": sent_at,
                "decided_at": None if pending else fill.moment(sent_at),
            }


@fills("notices", after=["team_members"])
def notices(fill: Fill) -> Iterator[Row]:
    ratings = sorted(player["rating"] for player in fill.rows("players"))
    low, high = (ratings[len(ratings) * percent // 100] // 50 * 50 for percent in (15, 60))
    members = grouped(fill.rows("team_members"), "team_id")
    for team in fill.rows("teams"):
        staff = [each["player_id"] for each in members[team["id"]] if each["rank"] in ("captain", "officer")]
        board = [
            _notice(fill, text, fill.rng.randint(1, 120)) for text in fill.rng.sample(fill.words["news"], 5)
        ]
        for rule, (figures, step) in ({"entry_rating": (range(low, high, 50), 150)} | RULES).items():
            board += _history(fill, rule, figures, step)
        for notice in board:
            yield notice | {"team_id": team["id"], "author_id": fill.rng.choice(staff)}


def _history(fill: Fill, rule: str, figures: range, step: int) -> Iterator[Row]:
    """A rule as first set, as it stands, and as it only seems to stand."""
    rng = fill.rng

    def setting(figure: int, days_ago: int, role: str | None = None, withdrawn: bool = False) -> Row:
        scope = fill.phrase("for_role", role=fill.words["roles"][role]) if role else ""
        body = scope + fill.phrase(rule, figure=figure)
        return _notice(fill, body, days_ago) | {
            "rule": rule,
            "role": role,
            "figure": figure,
            "withdrawn": withdrawn,
        }

    first, standing, decoy = rng.sample(figures, 3)
    counted = [setting(first, rng.randint(100, 125)), setting(standing, rng.randint(55, 95))]
    if rule in SET_BY_ROLE:
        for role in rng.sample(ROLES, rng.randint(1, 2)):
            counted.append(setting(rng.choice(figures), rng.randint(55, 125), role, rng.random() < 0.2))
    yield from counted
    if rng.random() < 0.4:
        yield setting(decoy, rng.randint(2, 50), withdrawn=True)
    elif rng.random() < 0.8:
        yield setting(decoy, -rng.randint(1, 20))
    for amended in counted:
        if step and rng.random() < 0.45:
            change = rng.choice([step, -step])
            days_ago = (fill.now.date() - amended["effective_on"]).days - rng.randint(5, 70)
            body = fill.phrase(
                "raised" if change > 0 else "lowered", subject=fill.words["subjects"][rule], by=step
            )
            amendment = {"rule": rule, "role": amended["role"], "figure": change, "amends_id": amended["id"]}
            yield _notice(fill, body, days_ago) | amendment | {"withdrawn": rng.random() < 0.15}


def _notice(fill: Fill, body: str, days_ago: int) -> Row:
    return {
        "id": fill.new_id(),
        "body": body,
        "effective_on": (fill.now - timedelta(days_ago)).date(),
        "withdrawn": False,
        "posted_at": ago(fill, max(days_ago, 0) + 1, max(days_ago, 0) + 4),
    }
