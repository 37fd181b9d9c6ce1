"""Load the devices that the setting `devices` names, and read a file again only when it has changed."""

from __future__ import annotations

import json
import os
import re
import stat
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from spv_lsp.devices.clinfo import clinfo_devices, is_clinfo
from spv_lsp.devices.device import Device, DeviceError
from spv_lsp.devices.misspellings import refuse_misspelt_keys
from spv_lsp.devices.presets import RANGES
from spv_lsp.devices.profiles import Profile, is_profiles, profile_device, read_profiles
from spv_lsp.text.decoding import NotText, decode
from spv_lsp.text.spelling import closest, did_you_mean, listing, shortened

MAX_BYTES = 16 * 1024 * 1024  # an export has less than 1 MB

_VULKANINFO = "'vulkaninfo --json -o FILE'"
_CLINFO = "'clinfo --json > FILE'"
_EITHER = f"export a device with {_VULKANINFO} or {_CLINFO}"
_NAMES_SHOWN = 8
_has_vulkaninfo_heading = re.compile(r"(?m)^(VULKAN ?INFO|Vulkan Instance Version|GPU\d+:)|<title>vulkaninfo").search
_has_vulkaninfo_warning = re.compile(r"\[Loader Message\]|skipping surface info|XDG_RUNTIME_DIR").search
_is_like_preset = re.compile(r"(?i)(vulkan|opencl)[0-9.]+").fullmatch
_has_clinfo_heading = re.compile(r"(?m)^(Number of platforms|Platform #|#PLATFORMS)").search


class Loaded(NamedTuple):
    devices: tuple[Device, ...]
    problems: tuple[str, ...]  # one for each file that was left out


class _File(NamedTuple):
    path: str
    stamp: tuple[int, ...]  # changes when the file does


class _Entry(NamedTuple):
    file: _File
    wanted: str | None  # the NAME of FILE#NAME
    neighbours: tuple[_File, ...]  # where to look for required profiles; empty if the file needs none


_Content = Mapping[str, Profile | Device]


def load_devices(sources: Sequence[Path]) -> Loaded:
    """Each source is a file, FILE#NAME or a folder. While no file changes, the result is the very same object.

    A call then costs a `stat` for each file, so it can be made on every keystroke.
    """
    return _loaded(tuple(entry for source in sources for entry in _entries(str(source))))


def _entries(source: str) -> Iterator[_Entry | str]:
    """A string says what is wrong."""
    path, mark, wanted = source.rpartition("#")
    if os.path.isdir(source):
        yield from _entries_in(source)
    elif file := _file(source):
        yield _entry(file, None)
    elif mark and (file := _file(path)):
        yield _entry(file, wanted)
    elif _is_like_preset(os.path.basename(source)):
        yield f"{source} does not exist; the presets are {RANGES}, and go in the setting 'target' or in --target"
    else:
        yield _why_no_file(source)


def _entries_in(folder: str) -> list[_Entry | str]:
    try:
        paths = _json_paths(folder)
    except OSError as error:
        return [f"{folder} cannot be read: {error.strerror}"]
    found = [_entry(file, None) if (file := _file(path)) else _why_no_file(path) for path in paths]
    return found or [f"{folder} has no .json file; {_EITHER}"]


def _why_no_file(path: str) -> str:
    try:
        os.stat(path)
    except (FileNotFoundError, ValueError):
        return f"{path} {'is a link to nothing' if os.path.islink(path) else 'does not exist'}; {_EITHER}"
    except OSError as error:
        return f"{path} cannot be read: {error.strerror}"
    return f"{path} is not a regular file; {_EITHER}"


def _file(path: str) -> _File | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    return _File(path, stamp) if stat.S_ISREG(status.st_mode) else None


def _json_paths(folder: str) -> list[str]:
    """Raises OSError."""
    with os.scandir(folder) as listed:
        named = (one for one in listed if one.name.lower().endswith(".json") and one.name[0] != ".")
        return sorted(one.path for one in named if not one.is_dir(follow_symlinks=False))


def _json_files(folder: str) -> tuple[_File, ...]:
    try:
        return tuple(filter(None, map(_file, _json_paths(folder))))
    except OSError:
        return ()


def _entry(file: _File, wanted: str | None) -> _Entry:
    content = _content(file)
    profiles = () if isinstance(content, str) else (one for one in content.values() if isinstance(one, Profile))
    is_whole = all(name in content for profile in profiles for name in profile.requires)
    return _Entry(file, wanted, () if is_whole else _json_files(os.path.dirname(file.path) or "."))


@lru_cache(maxsize=16)
def _loaded(entries: tuple[_Entry | str, ...]) -> Loaded:
    devices: dict[tuple[str, str], Device] = {}  # by the real path and the NAME, so that each counts once
    problems = [entry for entry in entries if isinstance(entry, str)]
    for entry in entries:
        if isinstance(entry, _Entry):
            try:
                path = os.path.realpath(entry.file.path)
                devices |= {(path, name): device for name, device in _devices(entry).items()}
            except DeviceError as error:
                problems.append(f"{entry.file.path} {error}")
    return Loaded(_told_apart(list(devices.values())), tuple(dict.fromkeys(problems)))


def _devices(entry: _Entry) -> dict[str, Device]:
    content = _content(entry.file)
    if isinstance(content, str):
        raise DeviceError(content)
    if entry.wanted is not None and entry.wanted not in content:
        names = [f"'{shortened(name, 100)}'" for name in list(content)[:_NAMES_SHOWN]]
        hint = did_you_mean(closest(entry.wanted, content))
        hint = hint or f"; it has {listing([*names, *['more'] * (len(content) > _NAMES_SHOWN)], 'and')}"
        raise DeviceError(f"has no profile or device named '{shortened(entry.wanted, 100)}'{hint}")

    def find(name: str) -> Profile | None:
        contents = (_content(file) for file in (entry.file, *entry.neighbours))
        found = next((one[name] for one in contents if not isinstance(one, str) and name in one), None)
        return found if isinstance(found, Profile) else None

    devices = {}
    for name, one in content.items():
        if entry.wanted in (None, name):
            device = profile_device(one, find) if isinstance(one, Profile) else one
            source = entry.file.path if len(content) == 1 else f"{entry.file.path}#{name}"
            devices[name] = replace(device, name=_shown(device.name) or _shown(Path(source).name), source=source)
    return devices


def _shown(name: str, longest: int = 80) -> str:
    """A name goes into messages and tables in every editor, so it loses control characters and broken Unicode."""
    return shortened("".join(one if one.isprintable() else " " for one in name[: 4 * longest]).strip(), longest)


def _told_apart(devices: list[Device]) -> tuple[Device, ...]:
    """Two exports of one card, from different drivers, get their paths too, from the first part that differs."""
    sources: dict[str, list[str]] = {}
    for device in devices:
        sources.setdefault(device.name, []).append(device.source)
    # Unlike commonpath, commonprefix takes relative paths beside absolute ones, and paths on different drives.
    shared = {name: os.path.commonprefix(some) for name, some in sources.items() if len(some) > 1}  # noqa: RUF071
    starts = {name: prefix.rfind(os.sep) + 1 for name, prefix in shared.items()}
    return tuple(
        replace(one, name=f"{one.name} ({_shown(one.source[starts[one.name] :], 200)})") if one.name in starts else one
        for one in devices
    )


@lru_cache(maxsize=4096)
def _content(file: _File) -> _Content | str:
    """A file's profiles or devices by name, or why it has none."""
    if file.stamp[0] > MAX_BYTES:
        return f"is larger than {MAX_BYTES >> 20} MB, so it is no device's export"
    try:
        return _parsed(decode(Path(file.path).read_bytes()).text)
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    except NotText:
        return f"is not text; {_EITHER}"
    except DeviceError as error:
        return str(error)


def _parsed(text: str) -> _Content:
    try:
        document = json.loads(text, strict=False)  # clinfo does not escape the tabs in a driver's strings
    except (ValueError, RecursionError) as error:
        raise DeviceError(_why_not_json(text, error)) from None
    if isinstance(document, dict):
        refuse_misspelt_keys(document, "OpenCL" if is_clinfo(document) else "Vulkan")
        if is_profiles(document):
            return read_profiles(document)
        if is_clinfo(document):
            return _by_name(clinfo_devices(document))
        if "VkPhysicalDeviceProperties" in document:
            raise DeviceError(f"is from an old vulkaninfo, which omits most features; run {_VULKANINFO} of a newer one")
    raise DeviceError(f"is JSON, but neither a Vulkan Profiles file nor the export of clinfo; {_EITHER}")


def _by_name(devices: list[Device]) -> dict[str, Device]:
    """A machine can have two cards of one kind: the second is "NAME (2)"."""
    seen: Counter[str] = Counter()
    named = {}
    for device in devices:
        seen[device.name] += 1
        named[device.name if seen[device.name] == 1 else f"{device.name} ({seen[device.name]})"] = device
    return named


def _why_not_json(text: str, error: Exception) -> str:
    if not text.strip():
        return f"is empty; 'vulkaninfo --json' does not print its export, so run {_VULKANINFO}"
    if _has_vulkaninfo_heading(text):
        return f"is vulkaninfo's report for people, not its JSON; run {_VULKANINFO}"
    if _has_vulkaninfo_warning(text):
        return f"holds only warnings; 'vulkaninfo --json' does not print its export, so run {_VULKANINFO}"
    if _has_clinfo_heading(text):
        return f"is clinfo's report for people, not its JSON; run {_CLINFO}"
    if isinstance(error, json.JSONDecodeError):
        return f"is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}; {_EITHER}"
    return f"is not usable JSON: it is nested too deeply, or has too long a number; {_EITHER}"
