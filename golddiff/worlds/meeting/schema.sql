CREATE TABLE sites (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    address TEXT NOT NULL
);

CREATE TABLE company_days (
    day DATE NOT NULL PRIMARY KEY,
    weekday INTEGER NOT NULL CHECK (weekday BETWEEN 1 AND 7),
    working BOOLEAN NOT NULL,
    holiday TEXT
);

-- A team is a department with a parent.
CREATE TABLE departments (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    parent_id TEXT REFERENCES departments (id),
    head_id TEXT REFERENCES people (id)
);

CREATE TABLE people (
    id TEXT NOT NULL PRIMARY KEY,
    staff_number INTEGER NOT NULL UNIQUE,
    name TEXT NOT NULL,
    job TEXT NOT NULL,
    grade INTEGER NOT NULL CHECK (grade BETWEEN 1 AND 8),
    contract TEXT NOT NULL CHECK (contract IN ('permanent', 'contractor', 'intern')),
    department_id TEXT NOT NULL REFERENCES departments (id),
    manager_id TEXT REFERENCES people (id),
    site_id TEXT NOT NULL REFERENCES sites (id),
    hired_on DATE NOT NULL,
    left_on DATE,
    trained_on DATE,
    first_aider BOOLEAN NOT NULL,
    step_free BOOLEAN NOT NULL
);

-- Policies, which the product shows and does not enforce. `figure` is the one number in `body`.
CREATE TABLE notices (
    id TEXT NOT NULL PRIMARY KEY,
    topic TEXT NOT NULL,
    department_id TEXT REFERENCES departments (id),
    author_id TEXT NOT NULL REFERENCES people (id),
    body TEXT NOT NULL,
    figure INTEGER NOT NULL,
    effective_on DATE NOT NULL,
    withdrawn BOOLEAN NOT NULL
);

CREATE TABLE leave_requests (
    id TEXT NOT NULL PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES people (id),
    approver_id TEXT NOT NULL REFERENCES people (id),
    cover_id TEXT REFERENCES people (id),
    kind TEXT NOT NULL CHECK (kind IN ('annual', 'unpaid', 'study', 'medical')),
    first_day DATE NOT NULL,
    last_day DATE NOT NULL,
    requested_at TIMESTAMP NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('pending', 'approved', 'rejected'))
);

CREATE TABLE chats (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL DEFAULT '',
    owner_id TEXT NOT NULL REFERENCES people (id),
    -- Set on the official chat of a department or team.
    department_id TEXT REFERENCES departments (id),
    created_at TIMESTAMP NOT NULL,
    archived BOOLEAN NOT NULL DEFAULT FALSE,
    member_count INTEGER NOT NULL DEFAULT 0,
    -- Membership rules, which the product shows and does not enforce.
    min_grade INTEGER,
    permanent_only BOOLEAN NOT NULL DEFAULT FALSE,
    only_site_id TEXT REFERENCES sites (id)
);

CREATE TABLE chat_members (
    chat_id TEXT NOT NULL REFERENCES chats (id),
    person_id TEXT NOT NULL REFERENCES people (id),
    admin BOOLEAN NOT NULL DEFAULT FALSE,
    muted BOOLEAN NOT NULL DEFAULT FALSE,
    joined_at TIMESTAMP NOT NULL,
    PRIMARY KEY (chat_id, person_id)
);

CREATE TABLE messages (
    id TEXT NOT NULL PRIMARY KEY,
    chat_id TEXT NOT NULL REFERENCES chats (id),
    sender_id TEXT NOT NULL REFERENCES people (id),
    mention_id TEXT REFERENCES people (id),
    body TEXT NOT NULL,
    sent_at TIMESTAMP NOT NULL,
    pinned BOOLEAN NOT NULL DEFAULT FALSE
);

CREATE TABLE rooms (
    id TEXT NOT NULL PRIMARY KEY,
    site_id TEXT NOT NULL REFERENCES sites (id),
    name TEXT NOT NULL,
    seats INTEGER NOT NULL,
    video BOOLEAN NOT NULL,
    step_free BOOLEAN NOT NULL,
    -- Its booking policy, which the product shows and does not enforce.
    max_minutes INTEGER,
    reserved_for_id TEXT REFERENCES departments (id),
    -- So that "the smallest room" never ties.
    UNIQUE (site_id, seats)
);

CREATE TABLE room_closures (
    room_id TEXT NOT NULL REFERENCES rooms (id),
    first_day DATE NOT NULL,
    last_day DATE NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (room_id, first_day)
);

-- Times of day are HH:MM, which both engines compare as text.
CREATE TABLE meetings (
    id TEXT NOT NULL PRIMARY KEY,
    title TEXT NOT NULL,
    organiser_id TEXT NOT NULL REFERENCES people (id),
    site_id TEXT NOT NULL REFERENCES sites (id),
    chat_id TEXT REFERENCES chats (id),
    day DATE NOT NULL,
    starts TEXT NOT NULL,
    ends TEXT NOT NULL CHECK (ends > starts),
    agenda TEXT NOT NULL DEFAULT '',
    needs_video BOOLEAN NOT NULL DEFAULT FALSE,
    cancelled BOOLEAN NOT NULL DEFAULT FALSE,
    created_at TIMESTAMP NOT NULL
);

CREATE TABLE invitees (
    meeting_id TEXT NOT NULL REFERENCES meetings (id),
    person_id TEXT NOT NULL REFERENCES people (id),
    required BOOLEAN NOT NULL DEFAULT TRUE,
    response TEXT NOT NULL DEFAULT 'pending' CHECK (response IN ('pending', 'accepted', 'tentative', 'declined')),
    attended BOOLEAN,
    PRIMARY KEY (meeting_id, person_id)
);

CREATE TABLE bookings (
    id TEXT NOT NULL PRIMARY KEY,
    meeting_id TEXT NOT NULL UNIQUE REFERENCES meetings (id),
    room_id TEXT NOT NULL REFERENCES rooms (id),
    booked_by_id TEXT NOT NULL REFERENCES people (id)
);

CREATE TABLE calendar_blocks (
    id TEXT NOT NULL PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES people (id),
    label TEXT NOT NULL,
    day DATE NOT NULL,
    starts TEXT NOT NULL,
    ends TEXT NOT NULL CHECK (ends > starts)
);

CREATE TABLE action_items (
    id TEXT NOT NULL PRIMARY KEY,
    summary TEXT NOT NULL,
    creator_id TEXT NOT NULL REFERENCES people (id),
    assignee_id TEXT NOT NULL REFERENCES people (id),
    meeting_id TEXT REFERENCES meetings (id),
    due_on DATE NOT NULL,
    effort_hours INTEGER NOT NULL CHECK (effort_hours > 0),
    priority TEXT NOT NULL DEFAULT 'normal' CHECK (priority IN ('low', 'normal', 'high')),
    done BOOLEAN NOT NULL DEFAULT FALSE,
    created_at TIMESTAMP NOT NULL
);

CREATE INDEX people_by_department ON people (department_id);
CREATE INDEX notices_by_topic ON notices (topic, department_id);
CREATE INDEX leave_by_person ON leave_requests (person_id);
CREATE INDEX leave_by_approver ON leave_requests (approver_id);
CREATE INDEX chats_by_owner ON chats (owner_id);
CREATE INDEX members_by_person ON chat_members (person_id);
CREATE INDEX messages_by_chat ON messages (chat_id, sent_at);
CREATE INDEX meetings_by_organiser ON meetings (organiser_id, day);
CREATE INDEX meetings_by_site ON meetings (site_id, day);
CREATE INDEX invitees_by_person ON invitees (person_id);
CREATE INDEX blocks_by_person ON calendar_blocks (person_id, day);
CREATE INDEX items_by_creator ON action_items (creator_id);
CREATE INDEX items_by_assignee ON action_items (assignee_id);
CREATE INDEX items_by_meeting ON action_items (meeting_id);
