import os
import struct

import pytest

from spv_lsp.cli.files import FileError, read_file, write_file
from spv_lsp.cli.finding import find_files
from spv_lsp.cli.writing import write_atomically
from spv_lsp.text.decoding import MAX_BYTES


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_folders_are_searched_in_order_and_each_file_comes_once(tmp_path):
    for name in ("b.mlir", "a/z.mlir", "a/notes.txt", "a-b/c.mlir", ".git/x.mlir", "a/.#lock.mlir"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    os.mkfifo("pipe.mlir")
    assert find_files(["b.mlir", ".", "-", "./b.mlir"]) == (["b.mlir", "a/z.mlir", "a-b/c.mlir", "-"], [])


def test_a_folder_without_files_is_an_error():
    assert [str(error) for error in find_files(["."])[1]] == [".: this folder has no .mlir files"]


def test_the_size_limit():
    with open("huge.mlir", "wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    with pytest.raises(FileError, match="larger than the limit of 256 MB"):
        read_file("huge.mlir")


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_writing_keeps_encoding_permissions_and_links(tmp_path, codec):
    real, link = tmp_path / "real.mlir", tmp_path / "link.mlir"
    real.write_bytes("// é old\r\n".encode(codec))
    real.chmod(0o751)
    link.symlink_to(real)
    file = read_file("link.mlir")
    write_file(file, file.text.replace("old", "new"))
    assert real.read_bytes() == "// é new\r\n".encode(codec)
    assert (real.stat().st_mode & 0o777, link.is_symlink()) == (0o751, True)
    assert sorted(os.listdir()) == ["link.mlir", "real.mlir"]


def test_a_file_that_changed_meanwhile_is_left_alone(tmp_path):
    path = tmp_path / "k.mlir"
    path.write_text("// old")
    file = read_file("k.mlir")
    path.write_text("// saved by the editor")
    with pytest.raises(FileError, match="changed it meanwhile"):
        write_file(file, "// new")
    assert (path.read_text(), os.listdir()) == ("// saved by the editor", ["k.mlir"])


def test_a_new_file_gets_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    write_atomically("new", b"text")
    assert (tmp_path / "new").read_bytes() == b"text"
    assert os.stat("new").st_mode == os.stat("usual").st_mode


def acl(*entries):
    """As Linux stores one: a tag, permissions and a user for each entry."""
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


# The owner and the user 1234 may write, the group and others nothing. So the mask, shown as the group's bits, is rw.
ACL = acl((0x01, 6, -1), (0x02, 6, 1234), (0x04, 0, -1), (0x10, 6, -1), (0x20, 0, -1))


def set_acl(path, kind):
    try:
        os.setxattr(path, f"system.posix_acl_{kind}", ACL)
    except (AttributeError, OSError):
        pytest.skip("this file system has no ACLs")


def test_a_rewritten_file_keeps_its_acl(tmp_path):
    (path := tmp_path / "k.mlir").write_text("old")
    set_acl(path, "access")
    write_file(read_file(str(path)), "new")
    assert (path.read_text(), os.getxattr(path, "system.posix_acl_access")) == ("new", ACL)


def test_it_does_not_gain_the_default_acl_of_its_folder(tmp_path):
    (path := tmp_path / "k.mlir").write_text("old")
    set_acl(tmp_path, "default")
    write_file(read_file(str(path)), "new")
    assert (path.read_text(), "system.posix_acl_access" in os.listxattr(path)) == ("new", False)
