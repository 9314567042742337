"""Runs the blocks of docs/recipes.md.

OpenSSL's are long tests: only Debian testing has a provider with ML-DSA, and its version moves.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from latticard.toolchain import peers, tools
from latticard.toolchain.cache import cached
from tests.manual.pages import RECIPE_BLOCKS

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
TESTING = f"deb [signed-by={KEYRING}] http://deb.debian.org/debian testing main\n"
PIN = "correct horse"


def unpack_provider(folder):
    """apt works on lists of its own here, and installs nothing."""
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text(TESTING)
    places = {
        "Etc::SourceList": "sources.list",
        "Etc::SourceParts": "none",
        "State::Lists": "lists",
    }
    apt = ["apt-get", "-qq", f"-oDir::Cache={folder}", "-oAcquire::Languages=none"]
    apt += [f"-oDir::{name}={folder / place}" for name, place in places.items()]
    tools.run([*apt, "update"], folder)
    tools.run([*apt, "download", "pkcs11-provider"], folder)
    tools.run(["dpkg-deb", "--extract", next(folder.glob("*.deb")), "."], folder)


@pytest.fixture
def provider(monkeypatch):
    folder = cached("pkcs11-provider", [TESTING], unpack_provider)
    monkeypatch.setenv("OPENSSL_MODULES", str(next(folder.glob("usr/lib/*/ossl-modules"))))


@pytest.fixture(autouse=True)
def _users_folder(tmp_path, monkeypatch):
    programs = [peers.OPENSSL.locate(), peers.AGE.locate(), Path(sys.executable)]
    assert all(programs), "install OpenSSL and age with: latticard doctor --install --for test"
    folders = [str(each.parent) for each in programs]
    monkeypatch.setenv("PATH", os.pathsep.join([*folders, os.environ["PATH"]]))
    monkeypatch.chdir(tmp_path)
    Path("release.tar").write_bytes(bytes(range(256)) * 100)
    Path("note.txt").write_text("Ten o'clock.\n")


def run(*blocks, kind="model"):
    script = "".join(blocks).replace("=sim:", f"={kind}:")
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    done = subprocess.run(command, input=f"{PIN}\n", capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_backups_are_encrypted_and_pkcs11_tool_lists_their_key():
    said = run(
        *RECIPE_BLOCKS["Set up"],
        *RECIPE_BLOCKS["Encrypt backups"],
        *RECIPE_BLOCKS["The PKCS#11 module"],
    )
    assert Path("restored.tar").read_bytes() == Path("release.tar").read_bytes()
    assert re.search(r"Public Key Object.*\n +label: +backups", said)


@pytest.mark.long
def test_a_release_is_signed(provider):
    assert "Verification successful" in run(
        *RECIPE_BLOCKS["Set up"], *RECIPE_BLOCKS["Sign a release"]
    )


@pytest.mark.long
def test_a_small_ca_certifies_a_request_and_a_key_that_decrypts(provider):
    assert "bob.pem: OK" in run(*RECIPE_BLOCKS["Set up"], *RECIPE_BLOCKS["Run a small CA"])
    assert Path("note.out").read_text() == Path("note.txt").read_text()


@pytest.mark.long
def test_tls_is_served_with_a_key_on_the_simulated_card(provider):
    prepare, serve, fetch = RECIPE_BLOCKS["Serve TLS"]
    run(*RECIPE_BLOCKS["Set up"], prepare, kind="sim")
    settings = os.environ | {"LATTICARD_CARD": "sim:alice.card", "LATTICARD_PIN": PIN}
    command = ["bash", "-c", "exec env " + serve.replace(":4433", ":0")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as server:
        try:
            address = next(line.split()[1] for line in server.stdout if line.startswith("ACCEPT"))
            said = run(fetch.replace("127.0.0.1:4433", address))
        finally:
            server.kill()
    assert re.search(r"signature type: mldsa44", said, re.IGNORECASE)
    assert "TLSv1.3" in said
    assert "HTTP/1.0 200 ok" in said
