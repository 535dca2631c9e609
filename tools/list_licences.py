"""Writes assets/third-party.txt: what is built into Bubblescope on any system, with its notices and licences.

With --check, it only fails if the file does not list the very crates that are used.
"""

import json
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIST = ROOT / "assets/third-party.txt"
SYSTEMS = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "aarch64-apple-darwin"]
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|^(ofl|ufl|hack-regular)\b.*txt$", re.IGNORECASE)
NOTICE = re.compile(r"\W*(©|copyright\s+(\(c\)|©|\d|(?!holder|licen|notice|owner|state)(?-i:[A-Z][a-z]))).*", re.I)
APACHE = "TERMS AND CONDITIONS FOR USE, REPRODUCTION"
WIDTH = 120


@dataclass(frozen=True)
class Part:
    name: str
    licence: str
    files: list[Path]


def cargo(*words: str) -> str:
    return subprocess.run(["cargo", *words, "--locked"], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def used_crates() -> set[str]:
    targets = [f"--target={system}" for system in SYSTEMS]
    lines = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *targets).splitlines()
    return {" ".join(line.split()[:2]) for line in lines if line and not line.startswith("bubblescope ")}


def parts(used: set[str]) -> list[Part]:
    found = [Part("Inter font", "OFL-1.1", [ROOT / "assets/fonts/Inter-LICENSE.txt"])]
    for crate in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        name, folder = f"{crate['name']} v{crate['version']}", Path(crate["manifest_path"]).parent
        if name in used:
            files = [file for pattern in ("*", "*/*") for file in sorted(folder.glob(pattern)) if file.is_file()]
            files = [file for file in files if LICENCE_FILE.search(file.name) and file.suffix != ".rs"]
            found.append(Part(name, crate["license"] or "see its text", files))
    return found


def wrapped(text: str, indent: str = "") -> str:
    paragraphs = [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text.strip())]
    return "\n\n".join(textwrap.fill(one, WIDTH, initial_indent=indent, subsequent_indent=indent) for one in paragraphs)


def document(all_parts: list[Part]) -> str:
    entries: list[str] = []
    texts: dict[str, str] = {}
    users: defaultdict[str, list[str]] = defaultdict(list)
    for part in all_parts:
        notices: set[str] = set()
        for file in part.files:
            lines = file.read_text(encoding="utf-8", errors="replace").splitlines()
            notices |= {line.strip() for line in lines if NOTICE.fullmatch(line)}
            text = "\n".join(line for line in lines if not NOTICE.fullmatch(line))
            # Copies of one licence differ in their layout, and those of Apache's in their appendix.
            key = APACHE if APACHE in text else re.sub(r"[^a-z]", "", text.lower())
            texts.setdefault(key, (ROOT / "LICENSE-APACHE").read_text() if key == APACHE else text)
            users[key].append(part.name)
        entries += [f"{part.name}: {part.licence}", *(wrapped(notice, "    ") for notice in sorted(notices))]
    licences = [
        f"{'=' * 80}\n{wrapped('For ' + ', '.join(dict.fromkeys(users[key])))}:\n\n{wrapped(text)}"
        for key, text in texts.items()
    ]
    heading = "Bubblescope holds these parts by others. The texts of their licences follow the list."
    return "\n\n".join([heading, "\n".join(entries), *licences]) + "\n"


def main() -> None:
    used = used_crates()
    if sys.argv[1:] != ["--check"]:
        LIST.write_text(document(parts(used)), encoding="utf-8")
    elif set(re.findall(r"^([\w-]+ v\d\S*): ", LIST.read_text(encoding="utf-8"), re.MULTILINE)) != used:
        sys.exit(f"{LIST} is out of date. Run tools/list_licences.py.")


if __name__ == "__main__":
    main()
