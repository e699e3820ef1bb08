CREATE TABLE genres (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    parent_id TEXT REFERENCES genres (id)
);

CREATE TABLE artists (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    country TEXT NOT NULL,
    genre_id TEXT NOT NULL REFERENCES genres (id),
    debut_year INTEGER NOT NULL,
    active BOOLEAN NOT NULL,
    follower_count INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE albums (
    id TEXT NOT NULL PRIMARY KEY,
    artist_id TEXT NOT NULL REFERENCES artists (id),
    title TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('studio', 'live', 'ep', 'reissue')),
    label TEXT NOT NULL,
    released_on DATE NOT NULL,
    track_count INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE tracks (
    id TEXT NOT NULL PRIMARY KEY,
    album_id TEXT NOT NULL REFERENCES albums (id),
    artist_id TEXT NOT NULL REFERENCES artists (id),
    genre_id TEXT NOT NULL REFERENCES genres (id),
    title TEXT NOT NULL,
    track_number INTEGER NOT NULL,
    duration_seconds INTEGER NOT NULL CHECK (duration_seconds > 0),
    bpm INTEGER NOT NULL,
    explicit BOOLEAN NOT NULL,
    size_mb INTEGER NOT NULL,
    stream_count BIGINT NOT NULL,
    available BOOLEAN NOT NULL DEFAULT TRUE,
    replacement_id TEXT REFERENCES tracks (id),
    UNIQUE (album_id, track_number)
);

CREATE TABLE users (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    city TEXT NOT NULL,
    joined_at TIMESTAMP NOT NULL,
    storage_limit_mb INTEGER NOT NULL,
    pinned_playlist_id TEXT REFERENCES playlists (id)
);

CREATE TABLE friendships (
    user_id TEXT NOT NULL REFERENCES users (id),
    friend_id TEXT NOT NULL REFERENCES users (id),
    since DATE NOT NULL,
    PRIMARY KEY (user_id, friend_id)
);

CREATE TABLE playlists (
    id TEXT NOT NULL PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    description TEXT NOT NULL DEFAULT '',
    visibility TEXT NOT NULL DEFAULT 'private' CHECK (visibility IN ('private', 'public')),
    created_at TIMESTAMP NOT NULL,
    track_count INTEGER NOT NULL DEFAULT 0,
    -- House rules, which the product shows and does not enforce.
    allow_explicit BOOLEAN NOT NULL DEFAULT TRUE,
    max_duration_seconds INTEGER,
    min_bpm INTEGER,
    min_release_year INTEGER
);

CREATE TABLE playlist_collaborators (
    playlist_id TEXT NOT NULL REFERENCES playlists (id),
    user_id TEXT NOT NULL REFERENCES users (id),
    added_at TIMESTAMP NOT NULL,
    PRIMARY KEY (playlist_id, user_id)
);

CREATE TABLE playlist_tracks (
    playlist_id TEXT NOT NULL REFERENCES playlists (id),
    track_id TEXT NOT NULL REFERENCES tracks (id),
    position INTEGER NOT NULL,
    added_by TEXT NOT NULL REFERENCES users (id),
    added_at TIMESTAMP NOT NULL,
    PRIMARY KEY (playlist_id, track_id)
);

CREATE TABLE favourites (
    user_id TEXT NOT NULL REFERENCES users (id),
    track_id TEXT NOT NULL REFERENCES tracks (id),
    added_at TIMESTAMP NOT NULL,
    PRIMARY KEY (user_id, track_id)
);

CREATE TABLE downloads (
    user_id TEXT NOT NULL REFERENCES users (id),
    track_id TEXT NOT NULL REFERENCES tracks (id),
    added_at TIMESTAMP NOT NULL,
    PRIMARY KEY (user_id, track_id)
);

CREATE TABLE ratings (
    user_id TEXT NOT NULL REFERENCES users (id),
    track_id TEXT NOT NULL REFERENCES tracks (id),
    stars INTEGER NOT NULL CHECK (stars BETWEEN 1 AND 5),
    PRIMARY KEY (user_id, track_id)
);

CREATE TABLE saved_albums (
    user_id TEXT NOT NULL REFERENCES users (id),
    album_id TEXT NOT NULL REFERENCES albums (id),
    added_at TIMESTAMP NOT NULL,
    PRIMARY KEY (user_id, album_id)
);

CREATE TABLE artist_follows (
    user_id TEXT NOT NULL REFERENCES users (id),
    artist_id TEXT NOT NULL REFERENCES artists (id),
    followed_at TIMESTAMP NOT NULL,
    release_alerts BOOLEAN NOT NULL,
    PRIMARY KEY (user_id, artist_id)
);

CREATE TABLE muted_artists (
    user_id TEXT NOT NULL REFERENCES users (id),
    artist_id TEXT NOT NULL REFERENCES artists (id),
    muted_at TIMESTAMP NOT NULL,
    PRIMARY KEY (user_id, artist_id)
);

CREATE TABLE plays (
    id TEXT NOT NULL PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    track_id TEXT NOT NULL REFERENCES tracks (id),
    played_at TIMESTAMP NOT NULL,
    device TEXT NOT NULL CHECK (device IN ('phone', 'laptop', 'speaker', 'car')),
    completed BOOLEAN NOT NULL
);

CREATE TABLE recommendations (
    id TEXT NOT NULL PRIMARY KEY,
    sender_id TEXT NOT NULL REFERENCES users (id),
    recipient_id TEXT NOT NULL REFERENCES users (id),
    track_id TEXT NOT NULL REFERENCES tracks (id),
    note TEXT NOT NULL DEFAULT '',
    sent_at TIMESTAMP NOT NULL,
    status TEXT NOT NULL DEFAULT 'new' CHECK (status IN ('new', 'accepted', 'dismissed'))
);

CREATE INDEX albums_by_artist ON albums (artist_id);
CREATE INDEX tracks_by_artist ON tracks (artist_id);
CREATE INDEX playlists_by_owner ON playlists (owner_id);
CREATE INDEX plays_by_time ON plays (user_id, played_at, track_id, completed);
CREATE INDEX plays_by_track ON plays (user_id, track_id, played_at, completed);
CREATE INDEX recommendations_by_sender ON recommendations (sender_id);
CREATE INDEX recommendations_by_recipient ON recommendations (recipient_id);
