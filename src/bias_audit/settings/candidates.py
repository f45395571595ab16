"""How far down a ranking a re-ranker reaches, unless its `candidates` says otherwise."""

DEFAULT_CANDIDATES = 200
# A repair takes all that a log has, up to this many.
MOST_LOGGED_CANDIDATES = 1000
