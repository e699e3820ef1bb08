CREATE TABLE players (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    region TEXT NOT NULL,
    language TEXT NOT NULL,
    bio TEXT NOT NULL,
    level INTEGER NOT NULL,
    rating INTEGER NOT NULL,
    main_role TEXT NOT NULL,
    uses_voice BOOLEAN NOT NULL,
    conduct INTEGER NOT NULL CHECK (conduct BETWEEN 0 AND 100),
    banned BOOLEAN NOT NULL,
    gold INTEGER NOT NULL CHECK (gold >= 0),
    friend_limit INTEGER NOT NULL,
    joined_at TIMESTAMP NOT NULL,
    last_online_at TIMESTAMP NOT NULL
);

CREATE TABLE heroes (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    epithet TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('tank', 'fighter', 'mage', 'archer', 'support')),
    faction TEXT NOT NULL,
    difficulty INTEGER NOT NULL CHECK (difficulty BETWEEN 1 AND 10),
    ranged BOOLEAN NOT NULL,
    win_percent INTEGER NOT NULL,
    pick_percent INTEGER NOT NULL,
    ban_percent INTEGER NOT NULL,
    min_level INTEGER NOT NULL,
    list_price INTEGER NOT NULL,
    price INTEGER NOT NULL,
    available BOOLEAN NOT NULL,
    released_on DATE NOT NULL
);

CREATE TABLE player_heroes (
    player_id TEXT NOT NULL REFERENCES players (id),
    hero_id TEXT NOT NULL REFERENCES heroes (id),
    source TEXT NOT NULL CHECK (source IN ('purchase', 'gift', 'reward')),
    gold_paid INTEGER NOT NULL DEFAULT 0,
    mastery INTEGER NOT NULL DEFAULT 0,
    favourite BOOLEAN NOT NULL DEFAULT FALSE,
    acquired_at TIMESTAMP NOT NULL,
    PRIMARY KEY (player_id, hero_id)
);

CREATE TABLE wishes (
    player_id TEXT NOT NULL REFERENCES players (id),
    hero_id TEXT NOT NULL REFERENCES heroes (id),
    priority INTEGER NOT NULL CHECK (priority BETWEEN 1 AND 3),
    added_at TIMESTAMP NOT NULL,
    PRIMARY KEY (player_id, hero_id)
);

CREATE TABLE coupons (
    id TEXT NOT NULL PRIMARY KEY,
    player_id TEXT NOT NULL REFERENCES players (id),
    title TEXT NOT NULL,
    gold_off INTEGER NOT NULL,
    min_price INTEGER NOT NULL,
    role TEXT,
    expires_on DATE NOT NULL,
    used_at TIMESTAMP
);

CREATE TABLE friendships (
    player_id TEXT NOT NULL REFERENCES players (id),
    friend_id TEXT NOT NULL REFERENCES players (id),
    since TIMESTAMP NOT NULL,
    group_name TEXT NOT NULL DEFAULT '',
    starred BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (player_id, friend_id)
);

CREATE TABLE friend_requests (
    id TEXT NOT NULL PRIMARY KEY,
    sender_id TEXT NOT NULL REFERENCES players (id),
    recipient_id TEXT NOT NULL REFERENCES players (id),
    message TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'accepted', 'declined')),
    sent_at TIMESTAMP NOT NULL,
    answered_at TIMESTAMP
);

CREATE TABLE blocks (
    player_id TEXT NOT NULL REFERENCES players (id),
    blocked_id TEXT NOT NULL REFERENCES players (id),
    reason TEXT NOT NULL CHECK (reason IN ('abuse', 'leaving', 'spam', 'other')),
    blocked_at TIMESTAMP NOT NULL,
    PRIMARY KEY (player_id, blocked_id)
);

CREATE TABLE teams (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    tag TEXT NOT NULL,
    motto TEXT NOT NULL,
    region TEXT NOT NULL,
    captain_id TEXT NOT NULL REFERENCES players (id),
    capacity INTEGER NOT NULL,
    treasury INTEGER NOT NULL CHECK (treasury >= 0),
    founded_on DATE NOT NULL
);

CREATE TABLE team_members (
    player_id TEXT NOT NULL PRIMARY KEY REFERENCES players (id),
    team_id TEXT NOT NULL REFERENCES teams (id),
    rank TEXT NOT NULL DEFAULT 'trial' CHECK (rank IN ('captain', 'officer', 'regular', 'trial')),
    role TEXT NOT NULL,
    starter BOOLEAN NOT NULL DEFAULT FALSE,
    strikes INTEGER NOT NULL DEFAULT 0,
    leave_from DATE,
    leave_until DATE,
    member_since TIMESTAMP NOT NULL
);

CREATE TABLE applications (
    id TEXT NOT NULL PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams (id),
    player_id TEXT NOT NULL REFERENCES players (id),
    role TEXT NOT NULL,
    referrer_id TEXT REFERENCES players (id),
    message TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('pending', 'accepted', 'rejected')),
    sent_at TIMESTAMP NOT NULL,
    decided_at TIMESTAMP
);

CREATE TABLE notices (
    id TEXT NOT NULL PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams (id),
    author_id TEXT NOT NULL REFERENCES players (id),
    body TEXT NOT NULL,
    rule TEXT,
    role TEXT,
    figure INTEGER,
    amends_id TEXT REFERENCES notices (id),
    effective_on DATE NOT NULL,
    withdrawn BOOLEAN NOT NULL,
    posted_at TIMESTAMP NOT NULL
);

CREATE TABLE ledger (
    id TEXT NOT NULL PRIMARY KEY,
    player_id TEXT NOT NULL REFERENCES players (id),
    kind TEXT NOT NULL CHECK (kind IN ('purchase', 'gift', 'refund', 'bonus')),
    amount INTEGER NOT NULL,
    hero_id TEXT REFERENCES heroes (id),
    recipient_id TEXT REFERENCES players (id),
    team_id TEXT REFERENCES teams (id),
    coupon_id TEXT REFERENCES coupons (id),
    made_at TIMESTAMP NOT NULL
);

CREATE TABLE rooms (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL DEFAULT '',
    host_id TEXT NOT NULL REFERENCES players (id),
    mode TEXT NOT NULL CHECK (mode IN ('ranked', 'casual', 'brawl')),
    region TEXT NOT NULL,
    capacity INTEGER NOT NULL,
    min_rating INTEGER,
    max_rating INTEGER,
    min_level INTEGER,
    min_conduct INTEGER,
    needs_voice BOOLEAN NOT NULL DEFAULT FALSE,
    starts_at TIMESTAMP NOT NULL,
    ends_at TIMESTAMP NOT NULL,
    created_at TIMESTAMP NOT NULL
);

CREATE TABLE seats (
    room_id TEXT NOT NULL REFERENCES rooms (id),
    player_id TEXT NOT NULL REFERENCES players (id),
    status TEXT NOT NULL CHECK (status IN ('invited', 'joined')),
    side TEXT CHECK (side IN ('blue', 'red')),
    hero_id TEXT REFERENCES heroes (id),
    added_at TIMESTAMP NOT NULL,
    PRIMARY KEY (room_id, player_id)
);

CREATE TABLE matches (
    id TEXT NOT NULL PRIMARY KEY,
    mode TEXT NOT NULL CHECK (mode IN ('ranked', 'casual', 'brawl')),
    battleground TEXT NOT NULL,
    region TEXT NOT NULL,
    started_at TIMESTAMP NOT NULL,
    minutes INTEGER NOT NULL,
    winner TEXT NOT NULL CHECK (winner IN ('blue', 'red'))
);

CREATE TABLE match_players (
    match_id TEXT NOT NULL REFERENCES matches (id),
    player_id TEXT NOT NULL REFERENCES players (id),
    side TEXT NOT NULL CHECK (side IN ('blue', 'red')),
    hero_id TEXT NOT NULL REFERENCES heroes (id),
    kills INTEGER NOT NULL,
    deaths INTEGER NOT NULL,
    assists INTEGER NOT NULL,
    damage INTEGER NOT NULL,
    healing INTEGER NOT NULL,
    towers INTEGER NOT NULL,
    wards INTEGER NOT NULL,
    rating_change INTEGER NOT NULL,
    mvp BOOLEAN NOT NULL,
    left_early BOOLEAN NOT NULL,
    chat_flagged BOOLEAN NOT NULL,
    PRIMARY KEY (match_id, player_id)
);

CREATE TABLE reports (
    id TEXT NOT NULL PRIMARY KEY,
    reporter_id TEXT NOT NULL REFERENCES players (id),
    reported_id TEXT NOT NULL REFERENCES players (id),
    match_id TEXT NOT NULL REFERENCES matches (id),
    category TEXT NOT NULL CHECK (category IN ('abuse', 'leaving', 'cheating')),
    details TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'upheld', 'dismissed')),
    filed_at TIMESTAMP NOT NULL
);

CREATE TABLE commendations (
    match_id TEXT NOT NULL REFERENCES matches (id),
    giver_id TEXT NOT NULL REFERENCES players (id),
    receiver_id TEXT NOT NULL REFERENCES players (id),
    kind TEXT NOT NULL CHECK (kind IN ('teamwork', 'skill', 'sportsmanship')),
    given_at TIMESTAMP NOT NULL,
    PRIMARY KEY (match_id, giver_id, receiver_id)
);

CREATE INDEX coupons_by_player ON coupons (player_id);
CREATE INDEX friendships_by_friend ON friendships (friend_id);
CREATE INDEX requests_by_sender ON friend_requests (sender_id);
CREATE INDEX requests_by_recipient ON friend_requests (recipient_id);
CREATE INDEX members_by_team ON team_members (team_id);
CREATE INDEX applications_by_team ON applications (team_id);
CREATE INDEX notices_by_rule ON notices (team_id, rule);
CREATE INDEX notices_by_amended ON notices (amends_id);
CREATE INDEX ledger_by_player ON ledger (player_id);
CREATE INDEX rooms_by_host ON rooms (host_id);
CREATE INDEX seats_by_player ON seats (player_id);
CREATE INDEX match_players_by_player ON match_players (player_id, match_id, side, left_early);
CREATE INDEX reports_by_reporter ON reports (reporter_id, reported_id);
