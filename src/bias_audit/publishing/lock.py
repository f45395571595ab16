"""Lets one refresh at a time use an output folder."""

from filelock import FileLock, Timeout

from ..errors import AuditError
from ..workspace import output_folder


def lock_output_folder() -> FileLock:
    """Held until the result is dropped or the process ends, however it ends."""
    folder = output_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock", thread_local=False, is_singleton=True, blocking=False)
        lock.acquire()
    except Timeout as error:
        raise AuditError(f"Another refresh is using {folder}. Try again when it ends.") from error
    except OSError as error:
        raise AuditError(
            f"Cannot write to {folder} ({error.strerror}). Set BIAS_AUDIT_DIR to another folder."
        ) from error
    return lock
