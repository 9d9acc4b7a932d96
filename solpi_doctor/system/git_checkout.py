"""A checkout's commit and origin, read from its files: git itself may run hooks or write."""

import os
import re

from solpi_doctor.system.files import text_or_empty

_COMMIT = r"[0-9a-f]{40,64}"


def commit_of(checkout: str) -> str | None:
    own, shared = _git_folders(checkout)
    head = text_or_empty(os.path.join(own, "HEAD")).strip()
    if branch := re.fullmatch(r"ref: (refs/\S+)", head):
        head = _target_of(branch[1], shared)
    return head if re.fullmatch(_COMMIT, head) else None


def origin_of(checkout: str) -> str | None:
    """The URL as written, which may hold a password."""
    config = text_or_empty(os.path.join(_git_folders(checkout)[1], "config"))
    url = re.search(r'(?m)^\[remote "origin"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^\s"]+)', config)
    return url[1] if url else None


def _target_of(ref: str, git_folder: str) -> str:
    if loose := text_or_empty(os.path.join(git_folder, ref)).strip():
        return loose
    packed = text_or_empty(os.path.join(git_folder, "packed-refs"))
    listed = re.search(rf"(?m)^({_COMMIT}) {re.escape(ref)}$", packed)
    return listed[1] if listed else ""


def _git_folders(checkout: str) -> tuple[str, str]:
    """In a worktree or submodule `.git` is a file that points to them."""
    own = os.path.join(checkout, ".git")
    if pointer := re.match(r"gitdir: ([^\0\r\n]+)", text_or_empty(own)):
        own = os.path.join(checkout, pointer[1])
    return own, os.path.join(own, text_or_empty(os.path.join(own, "commondir")).strip())
