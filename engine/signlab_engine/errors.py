"""The one family of errors that a user can fix."""


class SignlabError(Exception):
    """Bad input or set-up. The message is one line that names the cause and the fix."""
