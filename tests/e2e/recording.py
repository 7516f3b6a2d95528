"""Helpers for the tests of records."""
import hashlib
import json

from conftest import validate


def record(project, *args, **options):
    """Makes a record, which must fit the schema, and returns it."""
    made = json.loads(project.run("record", "--json", *args, **options).stdout)
    validate(made, "record.schema.json")
    return made


def stored(project, made, suffix=".json"):
    return project.root / ".holdfast/records" / (made["id"] + suffix)


def shelf(project):
    return sorted(path.name for path in project.root.glob(".holdfast/records/*"))


def forge(project, made, **changes):
    """Stores a record with other content, and the id that goes with that."""
    body = {name: value for name, value in {**made, **changes}.items() if name != "id"}
    digest = hashlib.sha256(json.dumps(body, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    forged = {**body, "id": digest[:12]}
    stored(project, forged).write_text(json.dumps(forged))
    return forged
