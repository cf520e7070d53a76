"""What a change to a study's artifacts will do, in words that come before it is made."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from eraca_dash.phrases import counted, shorten
from eraca_dash.study.artifact_rows import Row, unpack

_PRINTED_EFFECTS = 200


@dataclass(frozen=True)
class Effect:
    """What becomes of something that a person wrote."""

    sentence: str
    is_loss: bool = False


@dataclass(frozen=True)
class ChangeSummary:
    new: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    changed_columns: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    corrected_files: tuple[str, ...] = ()  # Changed files that the study has a version of.
    kept_out: tuple[str, ...] = ()  # People in the files who have withdrawn.
    is_replacement: bool = False

    @property
    def needs_confirmation(self) -> bool:
        """To ask for a replacement is to agree to other rows, but not to lose what was written."""
        is_loss = any(effect.is_loss for effect in self.effects)
        return is_loss or (not self.is_replacement and bool(self.changed or self.removed))

    @property
    def may_be_new(self) -> bool:
        """Could a file that is taken for a known one be another session's?"""
        is_moved = {"participant", "condition"}.intersection(self.changed_columns)
        return bool(self.corrected_files or is_moved)

    @property
    def digest(self) -> str:
        """A page sends it back, to confirm this change and no other."""
        return hashlib.sha256(repr(self).encode()).hexdigest()

    @property
    def counts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("new", "changed", "removed", "unchanged")}

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self.counts.items())
        lines = [f"Rows: {counts}."]
        lines += [
            f"{name} differs from the version of it that the study has."
            for name in self.corrected_files
        ]
        if self.changed_columns:
            lines.append(f"The changes are in: {', '.join(self.changed_columns)}.")
        lines += [f"{name} has withdrawn, so their rows stay out." for name in self.kept_out]
        effects = sorted(self.effects, key=lambda effect: not effect.is_loss)
        lines += [f"  {effect.sentence}" for effect in effects[:_PRINTED_EFFECTS]]
        if len(effects) > _PRINTED_EFFECTS:
            lines.append(f"  and {len(effects) - _PRINTED_EFFECTS:,} more")
        return "\n".join(lines)


def differing_columns(
    changed: Mapping[Row, Row], metrics: Sequence[str], has_order: bool
) -> tuple[str, ...]:
    """`changed` maps incoming rows to stored ones."""
    names = [
        role
        for role in ("participant", "condition", "order", "time", "group", "text", "vector")
        if has_order or role != "order"
        if any(getattr(new, role) != getattr(old, role) for new, old in changed.items())
    ]
    after, before = (
        unpack([r.metrics for r in rows], metrics) for rows in (changed, changed.values())
    )
    names += [name for name in metrics if not after[name].equals(before[name])]
    labels = {
        name
        for new, old in {(new.labels, old.labels) for new, old in changed.items()}
        if new != old
        for name, _ in json.loads(new).items() ^ json.loads(old).items()
    }
    return tuple(dict.fromkeys([*names, *sorted(labels)]))


def effects_on_writing(
    db: sqlite3.Connection,
    changed: Mapping[Row, Row],
    guessed: Collection[Row],
    removed: Sequence[Row],
    renamed: Mapping[str, str],
    emptied: Sequence[str],
) -> Iterator[Effect]:
    """`changed` maps incoming rows to stored ones. `emptied` people are left with no artifact."""
    gone = {row.id: row for row in removed}
    touched = gone | {old.id: old for old in changed.values()}
    moved = {
        old.id: new.participant
        for new, old in changed.items()
        if new.participant != renamed.get(old.participant, old.participant)
    }
    doubtful = {old.id for new, old in changed.items() if new in guessed}
    givers = {touched[artifact].participant for artifact in moved}

    def stays(what: str, artifact: str) -> Effect:
        if artifact in doubtful:
            return Effect(f"{what} goes to the row in its place, which has other values.", True)
        return Effect(f"{what} stays with the changed row.")

    for old, new in renamed.items():
        yield Effect(f"{old} becomes {new}, with their notes, links and exclusions.")
    if composed := sum(row.composed for row in removed):
        yield Effect(f"{counted(composed, 'poem')} made in Compose will be deleted.", True)

    for name, text, artifact in db.execute(
        "SELECT name, text, json_extract(scene, '$.artifact') FROM notes "
        "JOIN participants p ON p.id = participant_id "
        "WHERE trim(text) != '' AND json_extract(scene, '$.example') < 0 ORDER BY p.id, time"
    ):
        if row := touched.get(artifact):
            note = f"The note {_quoted(text)} on {_described(row)}"
            if artifact in gone or moved.get(artifact, name) != name:
                yield Effect(f"{note} loses its artifact, and will say so.", True)
            else:
                yield stays(note, artifact)

    for name, artifact, reason in db.execute(
        "SELECT name, artifact_id, reason FROM exclusions "
        "LEFT JOIN participants p ON p.id = participant_id"
    ):
        exclusion = f"The exclusion {_quoted(reason)} of"
        if artifact in gone:
            yield Effect(f"{exclusion} {_described(gone[artifact])} is deleted with it.", True)
        elif artifact in touched:
            yield stays(f"{exclusion} {_described(touched[artifact])}", artifact)
        elif name in givers:
            yield Effect(f"{exclusion} {name} follows the rows that go to other participants.")
        elif name in emptied:
            yield Effect(f"{exclusion} {name} will apply to no row.", True)

    for (name,) in db.execute(
        "SELECT name FROM participants p WHERE name IN (SELECT value FROM json_each(?)) "
        "AND EXISTS (SELECT 1 FROM notes WHERE participant_id = p.id AND trim(text) != '')",
        (json.dumps(emptied),),
    ):
        yield Effect(
            f"{name} will have no artifacts. The notes on them stay in the notes CSV.", True
        )

    for name, fragment in db.execute("SELECT name, fragment FROM views"):
        if lost := gone.keys() & {value for _, value in parse_qsl(fragment)}:
            picked = counted(len(lost), "artifact")
            yield Effect(f"The saved view {_quoted(name)} loses {picked} that it picks out.")


def _described(row: Row) -> str:
    condition = f" in {row.condition}" if row.condition else ""
    return f"{row.participant}’s artifact {row.place:g}{condition}"


def _quoted(text: str) -> str:

    return f"“{shorten(' '.join(text.split()))}”"
