"""The one error type that is shown to users as it stands."""


class AuditError(Exception):
    """A problem that the user can mend. The message names the cause and the fix."""
